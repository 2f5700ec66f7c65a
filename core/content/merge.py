"""Three-way merge of two people's edits to any model."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, TypeVar

from core.content.fields import FieldPath
from core.content.texts import Text

_V = TypeVar("_V")
# Is given the place, my value and theirs where both changed one value, and returns one of them.
Choice = Callable[[FieldPath, Any, Any], Any]


def merge(base: _V, mine: _V, theirs: _V, choose: Choice, path: FieldPath = ()) -> _V:
    """Both edits of `base`. None stands for what is not there."""
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    merged: _V = _merge_parts(base, mine, theirs, choose, path)
    return merged


def _merge_parts(base: Any, mine: Any, theirs: Any, choose: Choice, path: FieldPath) -> Any:
    if isinstance(mine, tuple) and isinstance(theirs, tuple):
        removed = set(base or ()).difference(set(mine).intersection(theirs))
        return tuple(item for item in dict.fromkeys((*theirs, *mine)) if item not in removed)
    if isinstance(mine, Mapping) and isinstance(theirs, Mapping):
        merged = {
            key: merge((base or {}).get(key), mine.get(key), theirs.get(key), choose, (*path, key))
            for key in {**theirs, **mine}
        }
        return {key: value for key, value in merged.items() if value is not None}
    if not (is_dataclass(mine) and is_dataclass(theirs)):
        return choose(path, mine, theirs)
    marks = ("review", "translates") if isinstance(mine, Text) else ()
    values = {
        field.name: merge(
            getattr(base, field.name, None if field.default is MISSING else field.default),
            getattr(mine, field.name),
            getattr(theirs, field.name),
            choose,
            (*path, field.name),
        )
        for field in fields(mine)
        if field.compare and field.name not in marks
    }
    result = replace(theirs, **values)  # type: ignore[type-var]
    return _with_marks(result, base, mine, theirs) if marks else result


def _with_marks(text: Any, base: Any, mine: Any, theirs: Any) -> Any:
    """A review, or what a translation was written for, comes from the side whose words won."""

    def standing(mark: str, words: str) -> Any:
        old = getattr(base or theirs, mark)
        sides = (side for side in (theirs, mine) if getattr(side, words) == getattr(text, words))
        return next((new for side in sides if (new := getattr(side, mark)) != old), old)

    return replace(
        text, review=standing("review", "wording"), translates=standing("translates", "body")
    )
