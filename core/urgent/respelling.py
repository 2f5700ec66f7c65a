"""A text's language and its standard spelling, whatever FAQ is loaded.

They depend on shipped data alone, so that no edit of an FAQ can hide an emergency.
"""

from collections import Counter
from itertools import chain
from pathlib import Path

from core import cache, starter
from core.languages import ENGLISH, UNKNOWN
from core.text.detection import LanguageDetector
from core.text.language import load_language
from core.text.lexicon import Lexicon
from core.text.normalizer import Normalizer
from core.text.samples import relatives
from core.text.tokens import ParsedText, parse, tokens
from core.urgent import sources
from core.urgent.words import STOP, with_stops

_MIN_USES = 4  # in the examples, for a word outside the dictionary not to count as a slip


class Respeller:
    def __init__(self, cache_dir: Path) -> None:
        self.english = load_language(ENGLISH, cache_dir)
        self._detector = LanguageDetector(starter.language_profiles(cache_dir), sources.LANGUAGES)
        self._relatives = relatives()
        examples = cache.data_version("languages/en/emergencies/*.txt")
        path = cache_dir / f"urgent-words-{cache.key(examples, self.english.fingerprint)}.npz"
        self._normalizer = Normalizer(
            cache.load_or_build(path, self._build), Lexicon(), self.english
        )
        cache.prune(path, "urgent-words-*.npz", 2)

    def standardised(self, text: ParsedText, hint: str = ENGLISH) -> tuple[str, list[str]]:
        """The text's language, and its words, which are respelt if that is English."""
        language = self._language(text, hint)
        if {language, hint} & {ENGLISH, UNKNOWN}:
            words = self.respelt(text)
            # English that is spelt by ear can look like another language until it is respelt.
            if language == ENGLISH or self._language(parse(" ".join(words)), language) == ENGLISH:
                return ENGLISH, words
        return language, with_stops(text.sentences)

    def _language(self, text: ParsedText, hint: str) -> str:
        """One that has examples of emergencies, or UNKNOWN. The `hint` counts only a little."""
        usual = hint if hint in sources.LANGUAGES else ENGLISH
        code = self._detector.detect(text, usual, is_first=True)
        code = self._relatives.get(code, code)  # Xhosa shares most of Zulu's words for danger
        return code if code in sources.LANGUAGES else UNKNOWN

    def respelt(self, text: ParsedText) -> list[str]:
        """All the words in standard English spelling, with STOP between sentences."""
        return with_stops(self._normalizer.sentences(text, len(text.text)))

    def in_english(self, words: list[str], language: str) -> list[str]:
        glossary = starter.glossary(language, self.english)
        return glossary.in_english(words) if glossary else words

    def with_english(self, words: list[str], language: str) -> list[str]:
        glossary = starter.glossary(language, self.english)
        return [*words, STOP, *glossary.in_english(words)] if glossary else words

    def _build(self) -> cache.Arrays:
        texts = [tokens(example.text) for example in sources.examples("en")]
        known = {
            word
            for word, uses in Counter(chain.from_iterable(texts)).items()
            if self.english.is_word(word)
            or "'" in word
            or (uses >= _MIN_USES and word not in self.english.shorthand)
        }
        sound = (" ".join(word for word in words if word in known) for words in texts)
        return Normalizer.build(sound, language=self.english).arrays
