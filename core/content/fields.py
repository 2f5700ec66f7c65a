"""The fields of a model that operators edit. Forms, checks and differences are made from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, get_type_hints

Path = tuple[str, ...]  # the fields and keys that lead to one value, such as texts, sw, answer


@dataclass(frozen=True, slots=True)
class About:
    """Describes a field, as in `Annotated[str, About("Topic")]`."""

    label: str
    hint: str = ""
    most: int = 0  # characters of a text, or of each item of a list
    has_paragraphs: bool = False


class Fault(NamedTuple):
    path: Path
    cause: str  # a clause, such as "the answer is empty"


def _described(model: type) -> Mapping[str, About]:
    hints = get_type_hints(model, include_extras=True).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


described: Callable[[type], Mapping[str, About]] = cache(_described)
