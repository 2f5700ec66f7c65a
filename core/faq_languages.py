"""Which languages an FAQ serves, and which of them a text is in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from core import cache, languages
from core.faq.entry import Entry
from core.knowledge import Knowledge
from core.languages import ENGLISH, UNKNOWN
from core.starter import language_profiles, starter_entries
from core.text.detection import LanguageDetector
from core.text.language import load_language
from core.text.profiles import build_profiles, merged
from core.text.samples import sample_profile
from core.text.tokens import ParsedText, parse, spelt_words

_ANSWER_CHARACTERS = 600
_SERVED_FROM = 0.01  # of the texts that name no language
_DEFAULT_FROM = 0.1
_NOTABLE = 0.2  # of the foreign texts: a rarer guess is more likely a mistake
_TRIED_TEXTS = 100
_KEPT_FILES = 12
_DATA = ("languages/others.txt", "languages/*/language.toml")

Texts = dict[str, list[str]]  # by language; "" for the texts that name none


class FaqLanguages:
    """Immutable and thread-safe."""

    def __init__(self, knowledge: Knowledge, shipped: cache.Arrays, learnt: cache.Arrays) -> None:
        self.codes = tuple(cache.unpack(learnt["served"]))  # the default one first
        self._aliases = dict(line.split() for line in cache.unpack(learnt["aliases"]))
        self._strays = frozenset(cache.unpack(learnt["strays"]))
        profiles = merged([shipped, cache.part("profiles", learnt)])
        self._detector = LanguageDetector(profiles, self.codes)
        found = dict(line.split() for line in cache.unpack(learnt["entries"]))
        entries = tuple(
            replace(entry, language=found[str(place)]) if str(place) in found else entry
            for place, entry in enumerate(knowledge.entries)
        )
        self._configured = knowledge.language
        self._knowledge = replace(knowledge, entries=entries, languages=self.codes)

    @classmethod
    def open(cls, knowledge: Knowledge, cache_dir: Path, *, may_build: bool = True) -> Self:
        knowledge = _switched_on(knowledge)
        shipped = language_profiles(cache_dir)
        version = cache.data_version(*_DATA), len(shipped["keys"])
        named = [entry.language for entry in knowledge.entries]
        key = cache.key(version, knowledge.languages, named, _texts(knowledge.entries))
        path = cache_dir / f"languages-{key}.npz"
        learn = partial(_learn, knowledge, shipped, cache_dir)
        learnt = cache.load_or_build(path, learn, may_build=may_build)
        cache.prune(path, "languages-*.npz", _KEPT_FILES)
        return cls(knowledge, shipped, learnt)

    def detect(self, text: ParsedText, usual: str | None) -> str:
        """`usual` is the sender's language so far."""
        default = self.codes[0]
        code = self._detector.detect(text, usual or default, is_first=not usual)
        code = self._aliases.get(code, code)
        if code not in self.codes and " ".join(text.spelt_words) in self._strays:
            return default  # a phrasing that an operator taught is answered, whatever it is in
        return code

    def knowledge(self, code: str) -> Knowledge:
        """What this language's matcher is built from."""
        whole = self._knowledge
        is_default = code == self._configured or (
            code == whole.language and self._configured not in self.codes
        )
        lexicon = whole.lexicons.get(code) or (whole.lexicon if is_default else "")
        return replace(whole, lexicon=lexicon)


def _switched_on(knowledge: Knowledge) -> Knowledge:
    """Without those of the starter's translations that the settings do not ask for."""
    unwanted = {
        translation
        for entry in starter_entries()
        for translation in entry.translations
        if translation.language not in knowledge.languages
    }
    entries = tuple(
        replace(entry, translations=tuple(t for t in entry.translations if t not in unwanted))
        if entry.translations
        else entry
        for entry in knowledge.entries
    )
    return replace(knowledge, entries=entries)


def _texts(entries: Sequence[Entry]) -> Texts:
    texts: Texts = defaultdict(list)
    for entry in entries:
        for row in (entry, *entry.translations):
            texts[row.language] += [*row.phrasings, row.answer[:_ANSWER_CHARACTERS]]
    return dict(texts)


def _learn(knowledge: Knowledge, shipped: cache.Arrays, cache_dir: Path) -> cache.Arrays:
    """The FAQ's languages, and their words. Texts that name no language are detected."""
    guess = _guesser(knowledge.language, shipped, cache_dir)
    texts = _texts(knowledge.entries)
    guesses = {text: guess(parse(text)) for text in texts.pop("", [])}
    default, others = _languages_among(Counter(guesses.values()), knowledge.language)
    strays = []
    for text, code in guesses.items():
        texts.setdefault(code if code in others else default, []).append(text)
        if code != default and code not in others:
            strays.append(" ".join(spelt_words(text)))
    wanted = dict.fromkeys([default, *knowledge.languages, *texts])
    served = [code for code in wanted if code in texts]
    entries = [
        f"{place} {code}"
        for place, entry in enumerate(knowledge.entries)
        if not entry.language and (code := guesses[entry.answer[:_ANSWER_CHARACTERS]]) in others
    ]
    profiles = build_profiles(
        sample_profile(code, spelt_words(" ".join(texts[code])), cache_dir) for code in served
    )
    return cache.nested("profiles", profiles) | {
        "served": cache.pack(served),
        "aliases": cache.pack(map(" ".join, _aliases(texts, shipped).items())),
        "strays": cache.pack(strays),
        "entries": cache.pack(entries),
    }


def _guesser(
    configured: str, shipped: cache.Arrays, cache_dir: Path
) -> Callable[[ParsedText], str]:
    detector = LanguageDetector(shipped, [ENGLISH])
    is_english = load_language(ENGLISH, cache_dir).is_word

    def guess(text: ParsedText) -> str:
        words = text.spelt_words
        if configured != ENGLISH:  # the operator's own choice, which only English overrules
            overruled = len(words) > 3 and detector.detect(text, UNKNOWN) == ENGLISH
            return ENGLISH if overruled else configured
        if sum(map(is_english, words)) >= 0.8 * len(words):  # spares a large FAQ the detector
            return ENGLISH
        return detector.detect(text, ENGLISH, is_first=True)

    return guess


def _languages_among(guesses: Counter[str], configured: str) -> tuple[str, set[str]]:
    """The default language, and the others that the FAQ has enough of to serve."""
    foreign = Counter({code: n for code, n in guesses.items() if code != configured})
    least = max(2, _SERVED_FROM * guesses.total(), _NOTABLE * foreign.total())
    others = [code for code, n in foreign.most_common() if n >= least and code != UNKNOWN]
    if guesses[configured] >= _DEFAULT_FROM * guesses.total():
        return configured, set(others)
    return (others[0] if others else UNKNOWN), set(others[1:])


def _aliases(texts: Mapping[str, list[str]], shipped: cache.Arrays) -> dict[str, str]:
    """What a served language with no folder is taken for: a near relative, or its other code."""
    detector, aliases = LanguageDetector(shipped, []), {}
    for code in texts.keys() - languages.shipped():
        tried = texts[code][:: 1 + len(texts[code]) // _TRIED_TEXTS]
        for taken, count in Counter(detector.detect(parse(t), UNKNOWN) for t in tried).items():
            if count >= _NOTABLE * len(tried) and taken not in (*texts, ENGLISH, UNKNOWN):
                aliases[taken] = code
    return aliases
