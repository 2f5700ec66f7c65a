"""An FAQ's texts in one language and in standard spelling, ready to be indexed."""

from collections import Counter
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from core.faq.entry import Entry, EntryText
from core.knowledge import Knowledge
from core.matching.vocabulary import StemIndex
from core.text.language import Language
from core.text.normalizer import Normalizer
from core.text.parts import Words

PHRASING, ANSWER, NOT_FOR = range(3)  # the kinds of text that an entry has
_MAX_SHARING = 3  # an answer that more entries share, such as "Please call us", tells none apart
_ANSWER_CHARACTERS = 2_000  # an answer's subject is in its start


class Rows(NamedTuple):
    """Every text, entry by entry. Each entry begins with a phrasing."""

    texts: list[Words]
    entries: NDArray[np.intp]
    kinds: NDArray[np.int8]
    digests: NDArray[np.int64]


def digest(words: Words) -> int:
    return int.from_bytes(blake2b(" ".join(words).encode(), digest_size=8).digest(), signed=True)


def in_language(entry: Entry, language: Language) -> EntryText:
    """With no text in that language, names and loan words may still lead to the original."""
    return entry.texts.get(language.code) or entry.original


@dataclass(frozen=True, slots=True)
class Corpus:
    """Each out-of-scope text follows the entries, as an entry with no answer."""

    normalizer: Normalizer
    phrasings: list[list[Words]]
    answers: list[Words]  # empty where the answer says nothing of its own
    not_for: list[list[Words]]

    @classmethod
    def of(cls, knowledge: Knowledge, language: Language) -> Self:
        entries = [in_language(entry, language) for entry in knowledge.entries]
        entries += [EntryText(text, "") for text in knowledge.out_of_scope]
        sharing = Counter(entry.answer for entry in entries)
        answers = [
            entry.answer[:_ANSWER_CHARACTERS] if sharing[entry.answer] <= _MAX_SHARING else ""
            for entry in entries
        ]
        normalizer = Normalizer.build(
            chain(*(entry.phrasings for entry in entries[: len(knowledge.entries)])),
            knowledge.lexicon(language.code),
            language=language,
            background=answers,
        )
        return cls(
            normalizer,
            [[*map(normalizer.essence, entry.phrasings)] for entry in entries],
            [normalizer.normalize(answer).split() for answer in answers],
            [[*filter(None, map(normalizer.essence, entry.not_for))] for entry in entries],
        )

    @property
    def language(self) -> Language:
        return self.normalizer.language

    def vocabulary(self) -> StemIndex:
        asked = [list(chain(*phrasings)) for phrasings in self.phrasings]
        return StemIndex.build(asked, self.answers, self.language)

    def rows(self) -> Rows:
        texts, entries, kinds = [], [], []
        for entry, answer in enumerate(self.answers):
            by_kind = (self.phrasings[entry], [answer] if answer else [], self.not_for[entry])
            for kind, group in enumerate(by_kind):
                texts += group
                entries += [entry] * len(group)
                kinds += [kind] * len(group)
        digests = np.array([*map(digest, texts)], np.int64)
        return Rows(texts, np.array(entries), np.array(kinds, np.int8), digests)
