"""The fields of a model that operators edit. Forms, checks and differences are made from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, get_type_hints

FieldPath = tuple[str, ...]  # the fields and keys that lead to one value, such as texts, sw, answer


@dataclass(frozen=True, slots=True)
class FieldInfo:
    """Describes a field, as in `Annotated[str, FieldInfo("Topic")]`."""

    label: str
    hint: str = ""
    max_length: int = 0  # of a text, or of each item of a list
    has_paragraphs: bool = False


class Fault(NamedTuple):
    path: FieldPath
    cause: str  # a clause, such as "the answer is empty"


def _described(model: type) -> Mapping[str, FieldInfo]:
    hints = get_type_hints(model, include_extras=True).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


described: Callable[[type], Mapping[str, FieldInfo]] = cache(_described)
