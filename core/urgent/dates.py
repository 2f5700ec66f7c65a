"""Of the dates in a text that tells of an exposure, only the exposure's own counts."""

from bisect import bisect_right

from core.urgent.signs import Hits
from core.urgent.words import STOP

DATES = ("@recently", "@long_ago")
_REACH = 8  # words between an event and its date


def without_other_dates(words: list[str], hits: Hits) -> list[str]:
    """Drops each date that belongs to another event, such as a test.

    A date belongs to the event before it in its sentence. If there is none, or that one has a date
    already, it belongs to the next.
    """
    if "@exposure" not in hits or "@other_event" not in hits:
        return words
    is_other = {at: False for at, _ in hits["@exposure"]}
    is_other |= {at: True for at, _ in hits["@other_event"]}
    events, dated, dropped, done = sorted(is_other), set(), set[int](), 0
    spans = [span for name in DATES for span in hits.get(name, ())]
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start < done:
            continue
        done, after = end, bisect_right(events, start)
        in_reach = [
            at
            for at in events[max(0, after - 1) : after + 1]
            if abs(at - start) <= _REACH and STOP not in words[min(at, start) : max(at, start)]
        ]
        if in_reach:
            event = in_reach[-1] if in_reach[0] in dated else in_reach[0]
            dated.add(event)
            dropped.update(range(start, end) if is_other[event] else ())
    return [word for at, word in enumerate(words) if at not in dropped]
