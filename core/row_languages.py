"""Finding the language of a file's rows that name none."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import regex

from core.faq.entry import EntryText
from core.languages import ENGLISH, UNKNOWN
from core.starter import language_profiles
from core.text.detection import LanguageDetector
from core.text.language import load_language
from core.text.tokens import parse

_SAMPLE = 1_000  # rows; if these are all in one language, the others are not read
_PHRASINGS = 5
_ANSWER_CHARACTERS = 200
_FOUND_FROM = 0.01  # of the rows
_NOTABLE = 0.2  # of the foreign rows: a rarer guess is more likely a mistake
_DEFAULT_FROM = 0.1
_FEWEST_UNKNOWN = 5  # fewer rows in no known language are more likely full of names
# The detector reads a text that is mostly names as it stands. A row is judged without them.
_NAMES = regex.compile(r"(?<=[\w,] )\p{Lu}\p{Ll}+|\p{Lu}\p{Ll}+(?=,? \p{Lu}\p{Ll})")


def detect_languages(default: str, cache_dir: Path, rows: Sequence[EntryText]) -> list[str]:
    """The default language, unless enough of the rows are clearly in one other."""
    if len(rows) > _SAMPLE:
        sampled = set(detect_languages(default, cache_dir, Random(0).sample(rows, _SAMPLE)))
        if len(sampled) == 1:
            return [*sampled] * len(rows)
    detector, is_english = None, load_language(ENGLISH, cache_dir).is_word
    guesses = []
    for row in rows:
        lines = [*row.phrasings[:_PHRASINGS], row.answer[:_ANSWER_CHARACTERS]]
        text = parse(_NAMES.sub("", "\n".join(lines)))
        words = text.spelt_words
        if default == ENGLISH and sum(map(is_english, words)) >= 0.8 * len(words):
            guesses.append(ENGLISH)  # which spares a large FAQ the detector
            continue
        detector = detector or LanguageDetector(language_profiles(cache_dir), [ENGLISH])
        if default == ENGLISH:
            guesses.append(detector.detect(text, ENGLISH, is_first=True))
        else:  # the operator's own choice, which only English overrules
            overruled = len(words) > 3 and detector.detect(text, UNKNOWN) == ENGLISH
            guesses.append(ENGLISH if overruled else default)
    foreign = Counter(code for code in guesses if code != default)
    least = max(_FOUND_FROM * len(rows), _NOTABLE * foreign.total())
    found = [code for code, count in foreign.most_common() if count >= least and code != UNKNOWN]
    is_used = guesses.count(default) >= _DEFAULT_FROM * len(rows)
    is_used |= not found and len(rows) < _FEWEST_UNKNOWN
    usual = default if is_used else next(iter(found), UNKNOWN)
    return [code if code in found else usual for code in guesses]
