"""Months of made-up turns, written straight into a database."""

import itertools
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence

from adapters.message import Address
from benchmarks.traffic import distinct_texts
from bot.settings import Settings
from bot.store import schema
from bot.store.crypto import open_crypto
from bot.store.daily_counts import DailyCounts
from bot.store.database import open_database
from core.faq.entry import Entry
from core.starter import starter_entries

DAYS = 85
_BATCH = 20_000
_TURNS_PER_SENDER = 5
_WAITING = 30  # of urgent turns, and of requests for a person
_SHARES = {
    "answer": 580,
    "menu": 140,
    "picked": 100,
    "none": 70,
    "greeting": 95,
    "person": 9,
    "urgent": 6,
}
_REASONS = {"none": "miss", "person": "person", "urgent": "urgent"}


def pseudonym_at(turn: int) -> str:
    return f"{turn // _TURNS_PER_SENDER * 2654435761 % 2**32:08x}" * 4


def _conversation(
    sender: str, turn_id: int, reason: str, at: float, done: float | None
) -> dict[str, object]:
    return {
        **dict.fromkeys(("turn_id", "first_turn_id", "reason_turn_id"), turn_id),
        **dict.fromkeys(("opened_at", "queued_at", "waiting_since"), at),
        **dict.fromkeys(("first_taken_at", "closed_at"), done),
        "sender": sender,
        "reason": reason,
        "language": "en",
    }


def store_history(
    settings: Settings, count: int, open_misses: int, faq: Sequence[Entry] = ()
) -> None:
    chance, entries, now = random.Random(0), faq or starter_entries(), time.time()
    texts = list(itertools.islice(distinct_texts(3, entries), min(count, 50_000)))
    decisions = chance.choices(list(_SHARES), list(_SHARES.values()), k=count)
    left = Counter(decisions)
    waiting: set[str] = set()
    days: Counter[tuple[str, str, str]] = Counter()
    subjects: Counter[tuple[str, str]] = Counter()
    with open_database(settings) as database:
        day_of = DailyCounts(database, settings.timezone).day
        nobody = Address("twilio", "sms", "+15555550123", {"to": "+15555550100"})
        address = open_crypto(settings, database).encrypt_address(nobody)
        for start in range(0, count, _BATCH):
            rows = defaultdict(list)
            for n in range(start, min(count, start + _BATCH)):
                at, decision = now - (count - n) / count * DAYS * 86400, decisions[n]
                channel, text = "telegram" if n % 20 < 5 else "twilio", texts[n % len(texts)]
                sender = pseudonym_at(n)
                near = [entries[int(len(entries) * chance.random() ** 2)] for _ in range(5)]
                sent = near[0].id if decision in ("answer", "picked") else None
                shared = {"at": at, "channel": channel, "sender": sender}
                if n % _TURNS_PER_SENDER == 0:
                    known = {"id": sender, "address": address, "version": 1, "opted_out": False}
                    rows[schema.senders].append(known | {"seen_at": at})
                turn = {
                    "key": f"{n:032x}",
                    "message_id": f"SM{n:032x}",
                    "took_ms": 6,
                    "language": "en",
                }
                turn |= {"text": text, "normalized": text, "decision": decision, "entry_id": sent}
                turn["matches"] = [[one.id, round(0.9 / 3**k, 4)] for k, one in enumerate(near)]
                turn["urgent"] = "medical" if decision == "urgent" else ""
                rows[schema.turns].append(shared | turn)
                failed = chance.random() < 0.005
                reply = {
                    "reference": turn["key"],
                    "turn_id": n + 1,
                    "expires_at": at,
                    "attempts": 1,
                }
                reply |= {
                    "state": "failed" if failed else "delivered",
                    "error": "30003" if failed else None,
                    "listed_at": at if failed else None,
                }
                reply["content"] = {
                    "text": f"{near[0].question}\n{near[0].original.answer}",
                    "segments": 2,
                }
                rows[schema.replies].append(shared | reply)
                left[decision] -= 1
                if reason := _REASONS.get(decision):
                    done = (
                        None
                        if left[decision] < (open_misses if reason == "miss" else _WAITING)
                        else at + 200
                    )
                    if reason == "miss":
                        rows[schema.gaps].append({"turn_id": n + 1, "settled_at": done})
                    if sender not in waiting:
                        rows[schema.conversations].append(
                            _conversation(sender, n + 1, reason, at, done)
                        )
                    if done is None:
                        waiting.add(sender)
                if decision == "menu":
                    rows[schema.votes].append(
                        {"turn_id": n + 1, "entry_id": near[0].id, "kind": "picked"}
                    )
                days[day := day_of(at), channel, decision] += 1
                if sent:
                    subjects[day, sent] += 1
            with database.write() as connection:
                for table in schema.metadata.sorted_tables:
                    if rows[table]:
                        connection.execute(table.insert(), rows[table])
        with database.write() as connection:
            daily_counts = [(*key, n, n * 2, n * 6, now, "en", 0, 0) for key, n in days.items()]
            for table, values in (
                (schema.daily_counts, daily_counts),
                (
                    schema.daily_subject_counts,
                    [(day, "entry", name, n, "en") for (day, name), n in subjects.items()],
                ),
            ):
                connection.execute(
                    table.insert(), [dict(zip(table.c.keys(), row, strict=True)) for row in values]
                )
            if not database.file:
                connection.exec_driver_sql("ANALYZE")
