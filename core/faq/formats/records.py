"""FAQs kept as a list of objects: QnABot's and QnA Maker's JSON, or an operator's own."""

from functools import lru_cache
from typing import Any

from core.errors import InputError
from core.faq.formats.columns import SYNONYMS, by_language, faq_columns
from core.faq.formats.documents import MAX_DEPTH, mappings, text, texts
from core.faq.formats.draft import FOLLOW_UPS_SKIPPED, Draft
from core.tables.header import base_column, name_key
from core.tables.limits import MAX_COLUMNS, MAX_ROWS, refuse_over

_FIELDS = faq_columns()
_WRAPPERS = {"qna", "qnadocument", "qnalist", "asset", "faq", "entrie", "item", "data", "question"}
_QNABOT_OTHER_TYPES = ("quiz", "slottype", "text")


def read_records(documents: list[Any], name: str) -> Draft:
    draft = Draft(name, frozenset(SYNONYMS))
    other_types, follow_ups = [], []
    unread: dict[str, None] = {}
    found: set[str] = set()
    locate = lru_cache(maxsize=64)(_FIELDS.locate)  # records mostly share their keys
    records = _unwrapped(documents, name)
    refuse_over(name, len(records), MAX_ROWS, "items")
    for number, record in enumerate(records, 1):
        place = f"item {number}"
        if not isinstance(record, dict):
            raise InputError(f'{name}: {place} is not an object with "question" and "answer".')
        if record.get("type") in _QNABOT_OTHER_TYPES and "qid" in record:
            other_types.append(text(record["qid"]))
            continue
        contexts = mappings(record.get("context") or record.get("dialog"))
        if any(context.get("isContextOnly") is True for context in contexts):
            follow_ups.append(place)
            continue
        refuse_over(f"{name}: {place}", len(record), MAX_COLUMNS, "fields")
        values = list(record.values())
        fields = {
            column: [part for at in positions for part in _parts(values[at])]
            for column, positions in locate(tuple(record)).items()
        }
        read = {at for positions in locate(tuple(record)).values() for at in positions}
        unread |= {
            f'"{key[:40]}"': None for at, key in enumerate(record) if at not in read and values[at]
        }
        found.update(map(base_column, fields))
        draft.columns = draft.columns.intersection(fields)
        languages = by_language(fields) or {"": {column: column for column in fields}}
        first, *others = draft.texts_of(languages, fields.__getitem__)
        place = f"{place} ({first.id[:40]})" if first.id else place
        draft.add(place, first, *others)
    if missing := [column for column in _FIELDS.required if column not in found]:
        keys = f" It has: {', '.join(list(unread)[:10])}." if unread else ""
        raise InputError(
            f'{name} holds no FAQ: no item has "{missing[0]}".{keys} Expected a list of items '
            'with "question" and "answer", or an export of QnABot, QnA Maker or Rasa.'
        )
    draft.note("Fields not read", [key for key in unread if key != '"type"'])
    draft.note("Skipped, as they are not questions with answers", other_types)
    draft.note(FOLLOW_UPS_SKIPPED, follow_ups)
    return draft


def _unwrapped(items: list[Any], name: str, depth: int = 0) -> list[Any]:
    refuse_over(name, depth, MAX_DEPTH, "levels of nesting")
    records = []
    for item in items:
        if isinstance(item, list):
            records += item
        elif isinstance(item, dict) and (lists := _wrapped(item)) is not None:
            records += _unwrapped([lists], name, depth + 1)
        elif item:
            records.append(item)
    return records


def _wrapped(document: dict[str, Any]) -> Any:
    for key, value in document.items():
        if name_key(key) in _WRAPPERS and mappings(value):
            return value
    return None


def _parts(value: Any) -> list[str]:
    return ["yes"] if value is True else texts(value)
