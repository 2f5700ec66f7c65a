"""Requests for a person, opt-outs and complaints in a sender's own words.

A phrase fits a clause that has its words or their synonyms, in order, and otherwise only fillers.
Comparing with example sentences by similarity found fewer requests, and took "contact me" for
"do not contact me".
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from core.text.lexicon import Rewriter
from core.text.tokens import Phrase, plain_words

INTENTS = ("stop", "person", "erase", "go_away", "wrong", "confused")  # the strongest first
_ABOUT_CALLS = ("call", "no_call")  # looked for apart, since any request can come with one
# The others must open the text: later on, such words are usually about something else.
_IN_ANY_CLAUSE = ("stop", "person", "call")
_MAX_WORDS = 60
_REFUSAL_WORDS = 8
_ANY, _ANY_WORDS = "*", 4
_PUNCTUATION = regex.compile(r"[\p{Term}\n]+")


@dataclass(frozen=True, slots=True)
class Intent:
    name: str
    is_whole: bool  # the text says nothing else
    also_stop: bool = False  # it asks for a person, and for no more messages


class Intents:
    def __init__(self, lists: Mapping[str, Sequence[str]], negations: Iterable[str]) -> None:
        main: dict[Phrase, Phrase] = {}
        for line in lists["synonyms"]:
            if group := _listed([line]):
                name = main.get(group[0], ("_".join(group[0]),))
                main |= dict.fromkeys(group, name)
        self._synonyms = Rewriter(main)
        self._fillers, self._conjunctions, self._negations = map(
            self._set, (lists["fillers"], lists["conjunctions"], negations)
        )
        self._subjects, self._you, self._others, self._auxiliaries, self._wishes = (
            self._set(lists[name])
            for name in ("subjects", "you", "others", "auxiliaries", "wishes")
        )
        self._phrases = {
            name: [phrase for phrase in map(self._phrase, lists[name]) if set(phrase) - {_ANY}]
            for name in (*INTENTS, *_ABOUT_CALLS)
        }

    def match(self, text: str) -> Intent | None:
        found = self._found(INTENTS, text)
        if {"stop", "person"} <= {one.name for one in found}:  # who could not reach them after it
            return Intent("person", is_whole=False, also_stop=True)
        return min(found, key=lambda one: (INTENTS.index(one.name), not one.is_whole), default=None)

    def has(self, name: str, text: str) -> bool:
        return bool(self._found([name], text))

    def _found(self, names: Sequence[str], text: str) -> list[Intent]:
        parts = [self._terms(part) for part in _PUNCTUATION.split(text)]
        whole = [term for part in parts for term in part]
        if len(whole) > _MAX_WORDS:
            return []
        present = {*whole, _ANY}
        return [
            Intent(name, self._fits([term for term in phrase if term != _ANY], whole))
            for name in names
            for phrase in self._phrases[name]
            if present.issuperset(phrase)
            if any(self._fits(phrase, place) for place in self._places(name, phrase, parts))
        ]

    def _places(self, name: str, phrase: list[str], parts: list[list[str]]) -> list[list[str]]:
        """Where the phrase may stand."""
        if name == "no_call":  # anywhere, as it is far worse to miss one than to ask again
            ends = range(1, _REFUSAL_WORDS + 1)
            return [part[at : at + n] for part in parts for at in range(len(part)) for n in ends]
        if name not in _IN_ANY_CLAUSE:
            parts = [parts[0], [term for part in parts for term in part]]
        places = [part for part in parts if not self._is_statement(name, phrase[0], part)]
        if name in _IN_ANY_CLAUSE:
            places = [clause for part in places for clause in self._clauses(part)]
        return [place for place in places if name != "stop" or self._others.isdisjoint(place[-1:])]

    def _is_statement(self, name: str, first: str, terms: list[str]) -> bool:
        """An opt-out's words after a subject are no command: "you never reply", "can i stop it"."""
        if name == "go_away":
            subjects = self._subjects
        elif name == "stop" and first in self._negations:
            subjects = self._subjects | self._you
        else:
            return False
        terms = [term for term in terms if term not in self._auxiliaries]
        return all(
            next((t for t in reversed(terms[:at]) if t not in self._wishes), "") in subjects
            and self._wishes.isdisjoint(terms[at + 1 : at + 2])
            for at, term in enumerate(terms)
            if term == first
        )

    def _set(self, lines: Iterable[str]) -> set[str]:
        return {word for phrase in _listed(lines) for word in self._synonyms.rewrite(list(phrase))}

    def _terms(self, text: str) -> list[str]:
        return list(self._synonyms.rewrite(plain_words(text)))

    def _phrase(self, text: str) -> list[str]:
        return [term for part in text.split(_ANY) for term in (_ANY, *self._terms(part))][1:]

    def _clauses(self, terms: list[str]) -> Iterator[list[str]]:
        """From each place where a clause can start to each later place where one can end."""
        cuts = sorted({0, *(at for at, term in enumerate(terms) if term in self._conjunctions)})
        for place, start in enumerate(cuts):
            for end in [*cuts[place + 1 :], len(terms)][:_ANY_WORDS]:
                yield terms[start:end]

    def _fits(self, phrase: Sequence[str], terms: Sequence[str]) -> bool:
        reached = self._past_fillers({0}, terms)
        for wanted in phrase:
            if wanted == _ANY:
                for _ in range(_ANY_WORDS):
                    free = (at for at in reached if at < len(terms))
                    onward = {at + 1 for at in free if terms[at] not in self._negations}
                    reached = self._past_fillers(reached | onward, terms)
            else:
                onward = {at + 1 for at in reached if at < len(terms) and terms[at] == wanted}
                reached = self._past_fillers(onward, terms)
        return len(terms) in reached

    def _past_fillers(self, places: set[int], terms: Sequence[str]) -> set[int]:
        for at in range(min(places, default=len(terms)), len(terms)):
            if at in places and terms[at] in self._fillers:
                places.add(at + 1)
        return places


def _listed(lines: Iterable[str]) -> list[Phrase]:
    return [
        tuple(found) for line in lines for part in line.split(",") if (found := plain_words(part))
    ]
