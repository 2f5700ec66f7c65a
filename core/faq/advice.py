"""What is allowed in a file, but should be looked at."""

import re
from collections.abc import Iterable

from core.faq.rows import Row
from core.faq.rules import question_key
from core.tables.limits import listing

_MARKUP = re.compile(r"\{\{|\{\w+\}|\$[a-z]{2}|</\w+>|<br ?/?>|&\w{2,6};|\]\(http|\*\*\w|~~")
_GARBLED = re.compile("\ufffd|â€|Ã[\xa1-\xbf]")  # UTF-8 that was read as Windows-1252


def advice(rows: Iterable[Row]) -> list[str]:
    marked_up, garbled = {}, {}
    askers: dict[tuple[str, str], str] = {}
    shared: dict[tuple[str, str], str] = {}
    for row in rows:
        if _MARKUP.search(row.answer):
            marked_up[row.id] = True
        if _GARBLED.search(row.wording):
            garbled[row.id] = True
        for phrasing in row.phrasings:
            key = (row.language, question_key(phrasing))
            if (first := askers.setdefault(key, row.id)) != row.id:
                shared.setdefault((first, row.id), phrasing)
    return [
        *listing(
            "These answers seem to hold a placeholder or markup, which is sent as it is written",
            list(marked_up),
        ),
        *listing("These entries seem to hold garbled characters, such as Ã© for é", list(garbled)),
        *listing(
            "These entries share a wording, so only the topic of the last answer tells them apart",
            [f'{first} and {second} ("{text[:40]}")' for (first, second), text in shared.items()],
        ),
    ]
