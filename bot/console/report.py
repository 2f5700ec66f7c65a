"""A period's counts for a funder. They hold no message text and name no sender."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import Connection

from bot.console.labels import CHANNELS, COUNTED, REASONS
from bot.settings import Settings
from bot.store.statistics import QUESTION_OUTCOMES, Statistics, distinct_senders
from core.faq.entry import Entry
from core.tables.writer import write_table

Line = tuple[str, str, str | int | float]


def merge_former_ids(counts: Statistics, entries: Mapping[str, Entry]) -> None:
    """What was sent under an id that has since been merged counts for its heir."""
    for entry in entries.values():
        for old in entry.former_ids:
            if old in counts.entries and old not in entries:
                counts.entries[entry.id] += counts.entries.pop(old)


def topic_counts(counts: Statistics, entries: Mapping[str, Entry]) -> Counter[str]:
    topics: Counter[str] = Counter()
    for entry_id, count in counts.entries.items():
        entry = entries.get(entry_id)
        topics[(entry.topic or "No topic") if entry else "Retired entries"] += count
    return topics


def report_lines(
    connection: Connection,
    counts: Statistics,
    entries: Mapping[str, Entry],
    settings: Settings,
    language: str = "",
) -> list[Line]:
    merge_former_ids(counts, entries)
    senders = distinct_senders(connection, counts.first, counts.last, settings.timezone, language)
    totals: dict[str, str | int | float] = {
        "First day": counts.first.isoformat(),
        "Last day": counts.last.isoformat(),
        "Messages received": counts.messages,
        f"Distinct senders (messages are kept for {settings.retention_days} days)": senders,
        "Questions among them": counts.questions,
        "FAQ answers sent": counts.entries.total(),
        "Messages sent by operators": counts.operator_messages,
        "Mean time to work out a reply (ms)": round(counts.mean_ms or 0, 1),
        "SMS segments sent": counts.segments,
        "Replies that did not arrive": counts.lost,
        "Segments of those, which a provider may still bill": counts.lost_segments,
    }
    if settings.segment_cost:
        cost = round(counts.segments * settings.segment_cost, 2)
        totals[f"Estimated SMS cost {settings.currency}".strip()] = cost
    months: Counter[str] = Counter()
    for day, decisions in sorted(counts.by_day.items()):
        months[day[:7]] += sum(decisions[name] for name in QUESTION_OUTCOMES)
    questions = {key: entries[key].question for key in counts.entries if key in entries}
    lines: list[Line] = [("Totals", name, value) for name, value in totals.items()]
    lines += [("Questions by month", month, count) for month, count in months.items()]
    lines += [
        ("Minutes until a first reply", f"{REASONS[reason]}, {name}", round(seconds / 60, 1))
        for reason in counts.waits
        for name, share in (("half within", 0.5), ("nine in ten within", 0.9))
        if (seconds := counts.wait(reason, share)) is not None
    ]
    for section, counter, names in (
        ("Conversations by outcome", counts.outcomes, {}),
        ("Messages by language", counts.languages, {"": "Not recorded"}),
        ("Messages by outcome", counts.decisions, COUNTED),
        ("Messages by channel", counts.channels, CHANNELS),
        ("Urgent messages by category", counts.urgent, {}),
        ("Answers by topic", topic_counts(counts, entries), {}),
        ("Answers by entry", counts.entries, questions),
    ):
        lines += [(section, names.get(key, key), count) for key, count in counter.most_common()]
    return lines


def report_file(lines: list[Line], name: str) -> bytes:
    return write_table(("section", "name", "value"), lines, name)
