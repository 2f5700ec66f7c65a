"""The default method: three kinds of recall, and a logistic model to rerank and decide."""

from itertools import pairwise

import numpy as np

from core.encoders import Floats
from core.matching.corpus import digest
from core.matching.features import CANDIDATES, FEATURES, NOT_FOR_MARGIN
from core.matching.index import Index
from core.matching.ranking import Ranking
from core.matching.scorer import Scorer
from core.matching.wording import rarity
from core.text.parts import Words, is_question

_WORD_FOR_WORD = 0.95  # the least confidence in the entries that have the text as a phrasing
_NEAR_TIE = 0.5  # of the best entry's confidence. With a second entry so close, the sender picks
# In words. In a longer story, a "not" is seldom part of what is asked, unless a rare word follows.
_PLAIN_QUESTION, _PLAIN_STATEMENT = 10, 7
_RARE = 0.99


class HybridRanker:
    def __init__(self, index: Index, scorer: Scorer) -> None:
        self._index, self._scorer = index, scorer
        self.thresholds = scorer.thresholds

    def rank(self, words: Words, limit: int, *, explain: bool = False) -> Ranking:
        exact, barred = self._index.holders(digest(words))
        entries, features = self._index.candidates(words, max(CANDIDATES, limit), exact)
        columns = {entry: column for column, entry in enumerate(entries.tolist())}
        allowed = [entry for entry in columns if entry not in barred]
        confidences = dict.fromkeys(columns, 0.0)
        if allowed:
            order, chances = self._scorer.score(features[:, [columns[e] for e in allowed]])
            if exact:
                sure = max(chances[0], _WORD_FOR_WORD)
                chances = [
                    sure / len(exact) if allowed[place] in exact else min(chance, 1 - sure)
                    for place, chance in zip(order, chances, strict=True)
                ]
            confidences |= zip([allowed[place] for place in order], chances, strict=True)
        ranked = sorted(confidences, key=lambda entry: -confidences[entry])
        best, tie_from = ranked[:limit], _NEAR_TIE * confidences[ranked[0]]
        is_near_tie = len(ranked) > 1 and confidences[ranked[1]] > tie_from
        is_twin = not exact and self._may_be_twin(words, features[:, columns[best[0]]])
        return Ranking(
            {entry: confidences[entry] for entry in best},
            {entry: self._scorer.reasons(features, columns[entry]) for entry in best if explain},
            exact,
            is_held_back=is_twin or not allowed or is_near_tie,
        )

    def mentions(self, entry: int, word: str) -> bool:
        vocabulary = self._index.vocabulary
        known = vocabulary.word(word)
        return known.likeness == 1 and vocabulary.mentions([known], np.array([entry])).item() == 1

    def neighbours(self, entry: int, limit: int) -> list[int]:
        return self._index.neighbours(entry, limit)

    def _may_be_twin(self, words: Words, column: Floats) -> bool:
        """Nearly the entry's words, but about another drug, another person, or the opposite.

        Such texts are too few for the weights to learn from, and a wrong answer does most harm.
        """
        features = dict(zip(FEATURES, column.tolist(), strict=True))
        language = self._index.language
        is_plain = len(words) <= (
            _PLAIN_QUESTION if is_question(words, language) else _PLAIN_STATEMENT
        )
        is_tag = words[-1] in language.negations and language.question_word_first  # "..., or not?"
        negates_rare_word = any(
            first in language.negations and rarity(second, language) > _RARE
            for first, second in pairwise(words)
        )
        is_opposite = features["negation"] and (is_plain or negates_rare_word) and not is_tag
        return bool(is_opposite or features["other_term"] or features["not_for"] > NOT_FOR_MARGIN)
