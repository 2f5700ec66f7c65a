"""Completes a text that may lean on the question before it."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from core.matching.wording import rarity
from core.text.language import Language
from core.text.parts import Words, is_question, with_subject

_MAX_WORDS = 12
_MAX_FRAGMENT = 2  # content words
_MAX_SUBJECT = 3  # content words
_RARE = 0.45


class Completion(NamedTuple):
    words: Words
    kept: Sequence[str] = ()  # words of the earlier question that an answer must still be about
    is_guess: bool = False  # good enough for a menu only


class FollowUp(NamedTuple):
    completions: list[Completion]
    own: Words  # what the text itself asks about
    is_certain: bool  # the text says that it leans, with a pronoun or an "and"
    is_whole: bool = False  # it is a whole question, which may stand alone


class FollowUps:
    def __init__(self, language: Language, terms: Set[str]) -> None:
        self._language, self._terms = language, terms
        self._asking = {word for phrase in language.question_kinds for word in phrase}

    def resolve(self, words: Words, earlier: Words) -> FollowUp | None:
        """The ways to complete the text after that question, or None where it stands alone."""
        language, subjects = self._language, self._subjects(earlier)
        if len(words) > _MAX_WORDS or not subjects or subjects[0] in words:
            return None
        opening = next((o for o in language.follow_ups if tuple(words[: len(o)]) == o), ())
        rest = words[len(opening) :]
        own, asked = self._content(rest), self._content(earlier)
        is_short = len(own) <= _MAX_FRAGMENT
        if not rest:
            return None
        if opening and own and self._terms >= set(own) and subjects[0] in self._terms:
            # "And PEP?" asks the same of another thing.
            return FollowUp([Completion(_replaced(earlier, subjects[0], own))], own, True)
        if self._with_pronoun_as(subjects[0], rest) != rest:
            completed = [self._with_pronoun_as(subject, rest) for subject in subjects]
            if len(subjects) == 1 < len(asked) <= _MAX_SUBJECT:  # such as "HIV test"
                completed.append(_replaced(completed[0], subjects[0], asked))
            return FollowUp([*map(Completion, completed)], own, bool(opening) or is_short)
        if not self._terms.isdisjoint(rest):
            return None
        if not own:  # "for how long?"
            completions = [Completion([*rest, subjects[0]]), Completion(rest + asked)]
            is_asked = not language.question_words.isdisjoint(rest)
            return FollowUp(completions, own, True) if is_asked else None
        # Two words, as in "when pregnant", are no whole question even with a question word.
        if opening or len(rest) <= 2 or (is_short and not is_question(rest, language)):
            # "And if I am pregnant?" adds a condition, so all that was asked still counts.
            completions = [Completion(asked + rest, self._rare(asked))]
            if opening and rest[-len(own) :] == own and len(rest) <= len(own) + 1:
                # "What about bed bugs?" may rather put one thing in another's place.
                completions.append(Completion(_replaced(earlier, subjects[-1], own), is_guess=True))
            return FollowUp(completions, own, bool(opening))
        if subjects[0] in self._terms:  # "What if I miss a day?" may leave its subject unsaid.
            # The subject goes first, where it cannot complete a phrase that ends the text.
            completion = Completion([subjects[0], *rest], [subjects[0], *self._rare(own)])
            return FollowUp([completion], own, False, is_whole=True)
        return None

    def with_subject_of(self, earlier: Words, words: Words) -> Words:
        subjects = self._subjects(earlier)
        return self._with_pronoun_as(subjects[0], words) if subjects else words

    def _with_pronoun_as(self, subject: str, words: Words) -> Words:
        """A pronoun stands for the subject, unless the text has named its own before it."""
        completed = with_subject(words, subject, self._language) or words
        if subject in words or subject not in completed or len(completed) != len(words):
            return words
        at = completed.index(subject)
        is_replaced = completed[:at] == words[:at]
        return completed if is_replaced and self._terms.isdisjoint(words[:at]) else words

    def _content(self, words: Words) -> Words:
        return [w for w in words if w not in self._language.stop_words and w not in self._asking]

    def _rare(self, words: Words) -> Words:
        return [word for word in words if rarity(word, self._language) > _RARE]

    def _subjects(self, words: Words) -> Words:
        """What "it" may stand for: the rarest listed term, and the rarest other word."""
        terms = [word for word in words if word in self._terms]
        others = [word for word in self._content(words) if word not in self._terms]
        groups = (terms, self._rare(others) if terms else others)
        return [max(group, key=lambda w: rarity(w, self._language)) for group in groups if group]


def _replaced(words: Words, old: str, new: Words) -> Words:
    at = words.index(old)
    return [*words[:at], *new, *words[at + 1 :]]
