"""What one typed token may stand for, whatever its neighbours are, given a full word list."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from math import log
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from core.text.dictionary import Dictionary
from core.text.language_model import LanguageModel
from core.text.sounds import (
    MIN_SOUNDS,
    VOWELS,
    by_ear,
    consonants,
    skeletons,
    typed_sounds,
    typing_cost,
)
from core.text.tokens import KEPT_WORDS, Phrase

_MAX_CANDIDATES = 6
_BEAM = 7.0  # more than neighbours can make up for
_MAX_COST = 13.0
_MAX_LETTERS = 24
_SPLIT_COST = 4.0
_REAL_WORD_COST = 2.0
_SOUND_ALIKE_COST = 2.5
_COMMON = 1.2e-5
_WELL_KNOWN = 4e-6
_DIGIT_IN_WORD = re.compile(r"([a-z]*)(\d)([a-z]*)")
_NUMBER_WITH_UNIT = re.compile(r"(\d+)([a-z]{2,})")
_EDITS: Any = OSA.distance  # its stubs do not fit those of `process`
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")


class Candidate(NamedTuple):
    words: Phrase
    shares: tuple[float, ...]
    cost: float  # of typing these words as the token


class Speller:
    def __init__(self, model: LanguageModel, fixed: frozenset[str]) -> None:
        """Tokens in `fixed` are never respelt."""
        self._model = model
        self._language, self._shorthand = model.language, model.language.shorthand
        self._fixed = fixed
        spelt = [
            (sounds, word)
            for word, sounds in zip(model.counts, model.skeletons, strict=False)
            if not word.isdigit()
            and not self._language.is_foreign(word)
            and (self._is_plain(word) or word not in self._shorthand)
        ]
        spelt.sort()
        self._skeletons = [sounds for sounds, _ in spelt]
        self._words = [word for _, word in spelt]
        self._by_sound: dict[str, list[str]] = {}
        meant = set(self._words) - self._language.negations
        for word, sounds in zip(model.counts, model.sounds, strict=True):
            if word in meant and (self._language.is_word(word) or model.counts[word] > 2):
                self._by_sound.setdefault(sounds, []).append(word)
        self.candidates = lru_cache(maxsize=KEPT_WORDS)(self._candidates)

    def is_sound(self, token: str) -> bool:
        """Whether a careful writer might have typed it."""
        if token in self._shorthand and not self._is_plain(token):
            return "'" in token or not token.isalpha()
        return token in self._model.counts or self._language.is_word(token) or token.isdigit()

    def _is_plain(self, token: str) -> bool:
        if token in self._language.one_letter_words:
            return True
        common = self._language.share(token) > (_COMMON if len(token) > 2 else 10 * _COMMON)
        return common and self._language.is_word(token)

    def _candidates(self, token: str) -> tuple[Candidate, ...]:
        is_fixed = token in self._fixed or self._language.is_foreign(token)
        costs = {(token,): 0.0} if is_fixed else self._costs(token)
        candidates = [Candidate(w, tuple(map(self._model.share, w)), c) for w, c in costs.items()]
        if len(candidates) == 1:
            return tuple(candidates)
        # Several words pay for one share only: their pair counts will make up the others.
        ranked = sorted((r.cost - log(min(r.shares)), r) for r in candidates)
        return tuple(r for cost, r in ranked[:_MAX_CANDIDATES] if cost < ranked[0][0] + _BEAM)

    def _costs(self, token: str) -> dict[Phrase, float]:
        model = self._model
        if token in self._shorthand:
            return self._shorthand_costs(token)
        if "'" in token:
            token = token.replace("'", "")
        costs: dict[Phrase, float] = {(token,): 0.0}
        if token.isdigit() or not 1 < len(token) <= _MAX_LETTERS:
            return costs
        costs |= self._sound_alike_costs(token)
        if token in model.counts:
            return costs
        if self._language.is_word(token):
            # Dictionaries also list abbreviations, such as "blk".
            if VOWELS.isdisjoint(token) and "y" not in token and not self._is_plain(token):
                for word, cost in self._respellings(token):
                    if cost < 5.2 and len(word) > len(token):
                        costs[word,] = cost + _REAL_WORD_COST
            # They list rare names too, and a texter's dropped last e often makes one.
            elif self._language.share(token) < _COMMON and f"{token}e" in model.counts:
                costs[f"{token}e",] = _REAL_WORD_COST
            return costs
        if any(map(str.isdigit, token)):
            return costs | self._digit_costs(token)
        respelt: dict[Phrase, float] = {}
        for typed in dict.fromkeys([_DRAWN_OUT.sub(r"\1", token), _DRAWN_OUT.sub(r"\1\1", token)]):
            respelt |= {(word,): cost for word, cost in self._respellings(typed) if word != token}
        is_sayable = len(token) > 2 and not VOWELS.isdisjoint(token)
        if is_sayable and self._language.share(token) > _WELL_KNOWN:
            # Too common for a slip: a name, a new word, or a spelling such as "labor" or "doin".
            respelt = {w: cost for w, cost in respelt.items() if Indel.distance(token, w[0]) < 2}
        return costs | respelt | self._split_costs(token)

    def _sound_alike_costs(self, token: str) -> dict[Phrase, float]:
        """The FAQ's words that sound like it. They win only if they fit their neighbours better."""
        sounds = typed_sounds(token)
        if token in self._language.negations or len(by_ear(token)) < MIN_SOUNDS:
            return {}
        # Someone who spells by ear types "beta" for "better", but hardly "odour" for "other".
        cost = _SOUND_ALIKE_COST + min(Indel.distance(token, one) for one in sounds)
        alike = (w for w in self._sounding_like(token) if w != token and by_ear(w) in sounds)
        # That the other word is commoner counts only half, so that the neighbours decide.
        share = self._model.share
        return {(w,): cost + max(0, log(share(w) / share(token))) / 2 for w in alike}

    def _sounding_like(self, typed: str) -> list[str]:
        return [w for one in typed_sounds(typed) for w in self._by_sound.get(consonants(one), ())]

    def _shorthand_costs(self, token: str) -> dict[Phrase, float]:
        costs = dict(self._shorthand[token])
        if self._is_plain(token) or token.isdigit():
            costs[token,] = 0.0
        elif token.isalpha():
            # General counts overrate such a token: most of its uses there are shorthand too.
            costs[token,] = 1.0 if token in self._model.counts else 4.0
            if len(token) > 2:
                for word, cost in self._respellings(token):
                    if word != token:
                        costs.setdefault((word,), cost + 1.0)
        return costs

    def _digit_costs(self, token: str) -> dict[Phrase, float]:
        costs: dict[Phrase, float] = {}
        if measure := _NUMBER_WITH_UNIT.fullmatch(token):
            unit = self.candidates(measure[2])[0]
            if len(unit.words[0]) > 2 and measure[2] not in self._language.ordinal_endings:
                costs[measure[1], *unit.words] = unit.cost - 4.0
        if parts := _DIGIT_IN_WORD.fullmatch(token):
            for sound in self._language.digit_sounds.get(parts[2], ()):
                for candidate in self.candidates(parts[1] + sound + parts[3]):
                    if all(map(self.is_sound, candidate.words)) and candidate.cost < 5:
                        costs[candidate.words] = candidate.cost + 2.0
        return costs

    def _split_costs(self, token: str) -> dict[Phrase, float]:
        costs: dict[Phrase, float] = {}
        for at in range(1, len(token)):
            if left := self._as_part(token[:at]):
                for first, second in product(left, self._as_part(token[at:])):
                    costs[first[0] + second[0]] = _SPLIT_COST + first[1] + second[1]
        return costs

    def _as_part(self, letters: str) -> list[tuple[Phrase, float]]:
        if letters in self._language.function_words and letters != "s":
            return [((letters,), 0.0 if len(letters) > 1 else 1.5)]
        if len(letters) > 1 and letters in self._shorthand and not self._is_plain(letters):
            return [(words, cost + 2.5) for words, cost in self._shorthand[letters].items()]
        if len(letters) > 2 and self._is_plain(letters):
            return [((letters,), 0.0)]
        return [((letters,), 0.0)] if len(letters) > 2 and letters in self._model.counts else []

    def _respellings(self, typed: str) -> Iterable[tuple[str, float]]:
        words = [w for sounds in skeletons(typed) for w in self._own_words_like(typed, sounds)]
        heard = max(map(len, typed_sounds(typed)))  # a word typed by ear keeps its syllables
        words += [w for w in self._sounding_like(typed) if len(by_ear(w)) <= heard + (heard > 4)]
        if typed.isascii():
            words += _general_words_like(typed, self._language.dictionary)
        # A false "no" reverses a text, and "Neo" is a name.
        negations, letters = self._language.negations, set(typed)
        words = [w for w in words if w not in negations or not letters > set(w)]
        costs = ((word, typing_cost(word, typed) if word != typed else 2.0) for word in {*words})
        limit = min(_MAX_COST, 3.5 + 1.3 * len(typed))
        return sorted((word, cost) for word, cost in costs if cost < limit)

    def _own_words_like(self, typed: str, sounds: str) -> list[str]:
        start, end = self._range(sounds)
        same = bisect_left(self._skeletons, sounds + " ", start, end)
        words = _nearest(typed, self._words[start:same], 6)
        if len(typed) > 2:
            words += _nearest(typed, self._words[same:end], 3)
            start, end = self._range(sounds[:1])
            words += _nearest(typed, self._words[start:end], 4)
        return words

    def _range(self, sounds: str) -> tuple[int, int]:
        """Where the FAQ's words are whose skeletons begin with these sounds."""
        start = bisect_left(self._skeletons, sounds)
        return start, bisect_left(self._skeletons, sounds + "\U0010ffff", start)


@lru_cache(maxsize=1_000)  # the FAQ's speller and the urgent one read each text in turn
def _general_words_like(typed: str, dictionary: Dictionary) -> list[str]:
    sounds, *others = skeletons(typed)
    alike = dictionary.sounding_like(sounds, 40)
    if typed.endswith("in"):
        alike += dictionary.sounding_like(sounds + "g", 4)
    elif typed.endswith("a"):
        alike += dictionary.sounding_like(sounds + "r", 4)
    for other in others:
        alike += dictionary.sounding_like(other, 4)
    words = _nearest(typed, alike, 5) + alike[:2]
    if len(typed) > 3:
        words += dictionary.starting_with(typed, 2)
        for length in range(len(typed) - 1, len(typed) + 2):
            words += _within(typed, dictionary.words_of_shape(typed[0], length), 1, 2)
    return words


def _nearest(typed: str, words: list[str], limit: int) -> list[str]:
    found = process.extract(
        typed, words, scorer=Indel.normalized_similarity, limit=limit, score_cutoff=0.5
    )
    return [word for word, _, _ in found]


def _within(typed: str, words: Iterable[str], edits: int, limit: int) -> list[str]:
    found = process.extract(typed, words, scorer=_EDITS, limit=limit, score_cutoff=edits)
    return [word for word, _, _ in found]
