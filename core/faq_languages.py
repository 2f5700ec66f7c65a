"""Which languages an FAQ serves, and which of them a text is in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from core import cache, languages
from core.faq.entry import Entry
from core.faq.rules import question_key
from core.knowledge import Knowledge
from core.languages import ENGLISH, UNKNOWN
from core.starter import language_profiles
from core.text.detection import LanguageDetector
from core.text.profiles import build_profiles, merged
from core.text.samples import sample_profile
from core.text.tokens import ParsedText, parse, spelt_words

_ANSWER_CHARACTERS = 600
_NOTABLE = 0.2  # of a language's texts
_TRIED_TEXTS = 100
_KEPT_FILES = 12
_DATA = ("languages/others.txt", "languages/*/language.toml")


class FaqLanguages:
    """Immutable and thread-safe."""

    def __init__(self, knowledge: Knowledge, shipped: cache.Arrays, learnt: cache.Arrays) -> None:
        self.codes = served_languages(knowledge.entries, knowledge.languages)
        self._entries = knowledge.entries
        self._aliases = dict(line.split() for line in cache.unpack(learnt["aliases"]))
        profiles = merged([shipped, cache.part("profiles", learnt)])
        self._detector = LanguageDetector(profiles, self.codes)

    @classmethod
    def open(cls, knowledge: Knowledge, cache_dir: Path, *, may_build: bool = True) -> Self:
        shipped = language_profiles(cache_dir)
        texts = defaultdict[str, list[str]](list)
        for entry in knowledge.entries:
            for language, text in entry.texts.items():
                texts[language] += [*text.phrasings, text.answer[:_ANSWER_CHARACTERS]]
        version = cache.data_version(*_DATA), len(shipped["keys"])
        path = cache_dir / f"languages-{cache.key(version, sorted(texts.items()))}.npz"
        learn = partial(_learn, texts, shipped, cache_dir)
        learnt = cache.load_or_build(path, learn, may_build=may_build)
        cache.prune(path, "languages-*.npz", _KEPT_FILES)
        return cls(knowledge, shipped, learnt)

    def detect(self, text: ParsedText, usual: str | None) -> str:
        """`usual` is the sender's language so far."""
        code = self._detector.detect(text, usual or self.codes[0], is_first=not usual)
        code = self._aliases.get(code, code)
        # A phrasing that an operator taught is answered, whatever it seems to be in.
        return code if code in self.codes else self._taught.get(question_key(text.text), code)

    @cached_property
    def _taught(self) -> dict[str, str]:
        texts = (pair for entry in self._entries for pair in entry.texts.items())
        return {question_key(one): language for language, text in texts for one in text.phrasings}


def served_languages(entries: Iterable[Entry], configured: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Those that have a text: in the order of the settings, and then the most written first."""
    written = Counter(language for entry in entries for language in entry.texts)
    ordered = dict.fromkeys((*configured, *dict(written.most_common())))
    return tuple(code for code in ordered if code in written)


def _learn(texts: Mapping[str, list[str]], shipped: cache.Arrays, cache_dir: Path) -> cache.Arrays:
    profiles = build_profiles(
        sample_profile(code, spelt_words(" ".join(texts[code])), cache_dir)
        for code in sorted(texts)
    )
    aliases = cache.pack(map(" ".join, _aliases(texts, shipped).items()))
    return cache.nested("profiles", profiles) | {"aliases": aliases}


def _aliases(texts: Mapping[str, list[str]], shipped: cache.Arrays) -> dict[str, str]:
    """What a served language with no folder is taken for: a near relative, or its other code."""
    detector, aliases = LanguageDetector(shipped, []), {}
    for code in texts.keys() - languages.shipped():
        tried = texts[code][:: 1 + len(texts[code]) // _TRIED_TEXTS]
        for taken, count in Counter(detector.detect(parse(t), UNKNOWN) for t in tried).items():
            if count >= _NOTABLE * len(tried) and taken not in (*texts, ENGLISH, UNKNOWN):
                aliases[taken] = code
    return aliases
