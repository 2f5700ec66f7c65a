"""The kinds of urgent message, as operators edit them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated

from core.content.fields import Fault, FieldInfo
from core.errors import InputError
from core.urgent.notation import Groups, parse_groups, parse_sign
from core.urgent.safety import Safety, safety_keys, shipped_safety
from core.urgent.sources import SUBJECTS
from core.verdict import SafetyText

MAX_CATEGORIES = 12
MAX_GROUPS = 200
MAX_SIGNS = 2_000
MAX_EXAMPLES = 2_000
MAX_LINE = 4_096
ABOUT_HIV = "exposure"  # advice on PEP after rape suits any helpline


@dataclass(frozen=True, slots=True)
class Clues:
    """What an operator has taught a category in one language."""

    examples: Annotated[
        tuple[str, ...],
        FieldInfo("Messages of this kind", "One a line. If the bot missed one, add it here."),
    ] = ()
    signs: Annotated[
        tuple[str, ...], FieldInfo("Words that always count", "One word or phrase a line.")
    ] = ()


@dataclass(frozen=True, slots=True)
class Category:
    is_on: Annotated[bool, FieldInfo("The bot looks for this kind of message")] = True
    built_in: str = ""  # the built-in subject that also leads here
    clues: Mapping[str, Clues] = field(default_factory=dict)  # by language
    unless: Annotated[
        tuple[str, ...],
        FieldInfo("Words that rule it out", "One pattern a line, in any language. Use with care."),
    ] = ()

    @property
    def examples(self) -> list[str]:
        return [line for clues in self.clues.values() for line in clues.examples]

    @property
    def signs(self) -> list[str]:
        return [line for clues in self.clues.values() for line in clues.signs]

    def faults(self, groups: Groups) -> Iterator[Fault]:
        if self.is_on and not (self.built_in or self.examples or self.signs):
            yield Fault((), "it needs signs or examples, or no text could ever reach it")
        yield from _sign_faults(("unless",), self.unless, groups)
        for language, clues in self.clues.items():
            yield from _long_lines(("clues", language, "examples"), clues.examples)
            yield from _sign_faults(("clues", language, "signs"), clues.signs, groups)


@dataclass(frozen=True, slots=True)
class SharedLists:
    """What holds for every category."""

    ordinary: Annotated[
        tuple[str, ...],
        FieldInfo(
            "Messages that are not urgent", "One a line. After a false alarm, add its text here."
        ),
    ] = ()
    word_groups: Mapping[str, str] = field(default_factory=dict)  # for signs, as the file has them

    def faults(self) -> Iterator[Fault]:
        yield from _long_lines(("ordinary",), self.ordinary)
        try:
            parse_groups(self.word_groups)
        except InputError as error:
            yield Fault(("word_groups",), str(error).rstrip("."))


@dataclass(frozen=True, slots=True)
class Rulebook:
    categories: Mapping[str, Category]  # those that are on
    safety: Mapping[str, Safety]  # by a category's name, and by such as "medical.burn"
    shared: SharedLists = SharedLists()
    screened: frozenset[str] = frozenset()  # the languages that operators say it is good for
    default_language: str = "en"

    def safety_text(self, category: str, situation: str, language: str) -> SafetyText:
        safety = self.safety.get(f"{category}.{situation}") or self.safety[category]
        worded_in, text = safety.sent(language, self.default_language)
        return SafetyText(category, text.action, text.advice, worded_in, situation)

    def safety_of(self, category: str) -> list[Safety]:
        return [one for key, one in self.safety.items() if key.partition(".")[0] == category]

    def without_first_aid(self, language: str) -> list[str]:
        """The situations whose own advice has been replaced by their category's usual one."""
        advice = {key: one.sent(language)[1].advice for key, one in self.safety.items()}
        return [key for key in advice if "." in key and advice[key] == advice[key.split(".")[0]]]

    def faults(self) -> Iterator[Fault]:
        every = self.categories.values()
        for count, most, what in (
            (len(every), MAX_CATEGORIES, "categories"),
            (len(self.shared.word_groups), MAX_GROUPS, "word groups"),
            (sum(len(one.signs) + len(one.unless) for one in every), MAX_SIGNS, "signs"),
            (
                sum(len(o.examples) for o in every) + len(self.shared.ordinary),
                MAX_EXAMPLES,
                "examples",
            ),
        ):
            if count > most:
                yield Fault((), f"there would be {count:,} {what}, and the most is {most:,}")
        if not every:
            yield Fault((), "at least one urgent category must stay on")


@cache
def shipped_rulebook(default_language: str = "en") -> Rulebook:
    safety = {
        key: shipped_safety(name, key, default_language)
        for name in SUBJECTS
        for key in safety_keys(name, name)
    }
    categories = {name: Category(built_in=name) for name in SUBJECTS}
    return Rulebook(categories, safety, default_language=default_language)


def _long_lines(path: tuple[str, ...], lines: tuple[str, ...]) -> Iterator[Fault]:
    for line in lines:
        if len(line) > MAX_LINE:
            yield Fault(path, f'"{line[:40]}..." is over {MAX_LINE:,} characters long')


def _sign_faults(path: tuple[str, ...], lines: tuple[str, ...], groups: Groups) -> Iterator[Fault]:
    yield from _long_lines(path, lines)
    for line in lines:
        try:
            parse_sign(line[:MAX_LINE], groups)
        except InputError as error:
            yield Fault(path, f'at "{line[:80]}", {error}')
