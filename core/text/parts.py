"""The parts of a message: the courtesies round it, its story, and each of its questions."""

from collections.abc import Sequence
from itertools import chain, pairwise

from core.text.wordlists import WordLists

Words = list[str]

_STORY_WORDS = 5


def without_courtesies(sentences: Sequence[Sequence[str]], language: WordLists) -> list[Words]:
    """Greetings and thanks go from the edges of each sentence, unless they are all there is."""
    whole = [*map(list, sentences)]
    trimmed = (_trimmed(words, language) for words in whole)
    return [_as_question(words, language) for words in trimmed if words] or whole


def essence(sentences: Sequence[Sequence[str]], language: WordLists) -> Words:
    return list(chain.from_iterable(without_courtesies(sentences, language)))


def clauses(sentences: Sequence[Words], language: WordLists) -> list[Words]:
    """Sentences, cut again where a question starts after "and" or after a story."""
    found, conjunctions = [], language.conjunctions
    for words in sentences:
        cuts = [0]
        for at in range(2, len(words) - 2):
            joined = words[at - 1] in conjunctions and at - cuts[-1] > 2
            if _starts_question(words[at], words[at + 1], joined, language):
                before = words[cuts[-1] : at]
                if joined or (len(before) >= _STORY_WORDS and not is_question(before, language)):
                    cuts.append(at)
        for start, end in pairwise([*cuts, len(words)]):
            start += words[start] in conjunctions
            found.append(words[start : end - (words[end - 1] in conjunctions)])
    return [clause for clause in found if clause]


def is_question(words: Sequence[str], language: WordLists) -> bool:
    asking = words[:1] if language.question_word_first else words
    return words[0] in language.asking_words or not language.question_words.isdisjoint(asking)


def question_kind(words: Sequence[str], language: WordLists) -> str | None:
    """One of QUESTION_KINDS, or None for a statement."""
    kinds = language.question_kinds
    for at, word in enumerate(words):
        if kind := kinds.get(tuple(words[at : at + 2])) or kinds.get((word,)):
            return kind
    return "yes or no" if words and words[0] in language.asking_words else None


def with_subject(words: Words, subject: str, language: WordLists) -> Words | None:
    """The question about `subject`, if it leans on what was said before; otherwise None."""
    text, place = " ".join(words), 0
    for at, word in enumerate(words):
        following = words[at + 1 :]
        if word in language.pronouns:
            refers = not language.empty_pronoun.match(text, place)
        else:
            refers = word in language.demonstratives and at > 0 and len(following) < 2
        if refers:
            return [*words[:at], subject, *following]
        place += len(word) + 1
    for opening in language.follow_ups:
        if tuple(words[: len(opening)]) == opening:
            return [*words[len(opening) :], subject]
    return None


def _starts_question(word: str, following: str, joined: bool, language: WordLists) -> bool:
    if word in language.question_words:
        is_phrase = (word, following) in language.question_kinds
        opens = joined or following in language.asking_words or is_phrase
        return opens and language.question_word_first
    asks = word in language.asking_words and word not in language.also_telling
    return asks and (following in language.subjects or not language.subjects)


def _as_question(words: Words, language: WordLists) -> Words:
    """ "Explain PEP" asks what "what is PEP" asks."""
    for request in language.requests:
        if 0 < len(words) - len(request) <= 2 and tuple(words[: len(request)]) == request:
            rest = words[len(request) :]
            if not is_question(rest, language):
                return language.definition.format(" ".join(rest)).split()
    return words


def _trimmed(words: Words, language: WordLists) -> Words:
    start, end = 0, len(words)
    sizes = range(language.longest_courtesy + 1)
    while start < end and words[start] in language.courtesy_words:
        size = _courtesy([words[start : start + n] for n in sizes], language)
        if not size:
            break
        start += size
        start += size > 2 and start < end and words[start] in language.whether
    while start < end and words[end - 1] in language.courtesy_words:
        size = _courtesy([words[max(end - n, start) : end] for n in sizes], language)
        # "Is it okay" and "can you tell me" end in words that are courtesies elsewhere.
        if not size or words[end - 1] in language.not_closing:
            break
        end -= size
    return words[start:end]


def _courtesy(stretches: Sequence[Words], language: WordLists) -> int:
    return max((len(w) for w in stretches if tuple(w) in language.courtesies), default=0)
