"""Comparing what phones got and what is stored with what should have happened."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Row, select

from benchmarks.faults.script import Said
from bot.store.conversations import OPEN
from bot.store.database import Database
from bot.store.schema import conversations, replies, turns
from tests.fakes import twilio
from tests.fakes.server import FakeProvider, Fault

_STATE_AFTER = {
    **dict.fromkeys([Fault.REJECT, Fault.PROXY_FORBIDS], "failed"),
    **dict.fromkeys([Fault.THROTTLE, Fault.UNAVAILABLE], "sent"),  # on a later attempt
}


@dataclass
class Audit:
    counts: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)


def audit(
    script: Sequence[Sequence[Said]],
    database: Database,
    providers: Mapping[str, FakeProvider],
    on_the_wire: set[int],
) -> Audit:
    """`on_the_wire` has the replies that were being sent when a server or the database died."""
    result, stored, received = Audit(), _stored(database), _received(providers)
    faults = defaultdict(set)
    for provider in providers.values():
        for fault, sent in provider.faulted:
            faults[sent.to, sent.text].add(_STATE_AFTER.get(fault, "unknown"))
            result.counts[f"provider faults: {fault}"] += 1

    for conversation in script:
        sender = conversation[0].sender
        if any(len(stored[said.id]) != 1 for said in conversation):
            result.violations.append(f"{sender}: a message has not exactly one turn and reply")
            continue
        rows = [stored.pop(said.id)[0] for said in conversation]
        if [row.turn for row in rows] != sorted(row.turn for row in rows):
            result.violations.append(f"{sender}: turns are out of order")
        for said, row in zip(conversation, rows, strict=True):
            result.counts["messages"] += 1
            result.counts["redelivered"] += bool(said.copy)
            result.counts[f"replies {row.state}"] += 1
            cut_off = (row.state == "unknown" or row.is_safety) and row.id in on_the_wire
            explained = cut_off or row.state in faults[sender, said.expected]
            result.violations += [
                f"message {said.id}: {p}" for p in _faults(said, row, explained, cut_off)
            ]
        if not _delivered_in_order(rows, received.pop(sender, [])):
            result.violations.append(f"{sender}: the phone did not get each reply once, in order")
    result.violations += [f"message {number} was never sent" for number in stored]
    result.violations += [f"{number} got a reply without asking" for number in received]
    return result


def audit_rule(
    messages: Sequence[Said],
    database: Database,
    providers: Mapping[str, FakeProvider],
    result: Audit,
) -> None:
    """Each message ends with a reply that its provider has and that is not known to have failed,
    a place in the inbox, or a silence with its reason. An emergency is always in the inbox.
    """
    stored, received = _stored(database), _received(providers)
    with database.read() as connection:
        inbox = {row.sender: row for row in connection.execute(select(conversations).where(OPEN))}
    for said in messages:
        if len(stored[said.id]) != 1:
            result.violations.append(f"message {said.id} is stored {len(stored[said.id])} times")
            continue
        [row] = stored[said.id]
        held = inbox.get(row.pseudonym)
        is_listed = held is not None and held.first_turn_id <= row.turn <= held.turn_id
        has_left = row.state and row.content["text"] in received[said.sender] + _inline(said)
        if has_left and row.state in ("handed_over", "sent", "delivered"):
            result.counts["ended with a reply"] += 1
        elif is_listed:
            result.counts["ended in the inbox"] += 1
        elif row.silence and not row.state:
            result.counts[f"ended in silence: {row.silence}"] += 1
        else:
            result.violations.append(f"message {said.id} got nothing ({row.state}), unseen")
        if said.is_emergency and not (is_listed and held.reason == "urgent"):
            result.violations.append(f"message {said.id}: an emergency is not in the inbox")
        if row.is_safety and not has_left and row.state != "failed":
            result.violations.append(f"message {said.id}: its safety text was given up")


def _stored(database: Database) -> dict[int, list[Row]]:
    turn = (turns.c.id.label("turn"), turns.c.sender.label("pseudonym"), turns.c.silence)
    query = select(*turn, turns.c.message_id, replies).outerjoin(replies)
    stored = defaultdict(list)
    with database.read() as connection:
        for row in connection.execute(query):
            stored[int(row.message_id)].append(row)
    return stored


def _received(providers: Mapping[str, FakeProvider]) -> dict[str, list[str]]:
    received = defaultdict(list)
    for provider in providers.values():
        for sent in provider.sent:
            received[sent.to].append(sent.text)
    return received


def _inline(said: Said) -> list[str]:
    """The texts that the webhook's responses carried."""
    match said.channel:
        case "twilio":
            return [reply.text for reply in map(twilio.twiml, said.responses) if reply]
        case "api":
            return [json.loads(body)["reply"] for body in said.responses]
    return []


def _faults(said: Said, row: Row, explained: bool, cut_off: bool) -> list[str]:
    if not (row.state and said.expected):
        return ["only one of this run and the rehearsal replied"] * bool(row.state or said.expected)
    carried = set(_inline(said))
    checks = {
        "its reply is not that of a run without faults": row.content["text"] == said.expected,
        "a copy got another reply": carried <= {said.expected},
        "its reply left both in a response and from the outbox": not carried
        or row.state == "handed_over"
        or cut_off,
        f"its reply is {row.state} ({row.error}), which no injected fault explains": explained
        or row.state == ("handed_over" if carried else "sent"),
    }
    return [fault for fault, holds in checks.items() if not holds]


def _delivered_in_order(rows: Sequence[Row], texts: Sequence[str]) -> bool:
    """Whether `texts` is every sent reply, and perhaps some of the unknown ones.

    Only a safety text may come more than once.
    """
    places = {0}
    for row in rows:
        for attempt in range(row.attempts if row.is_safety else row.state in ("sent", "unknown")):
            matched = {n + 1 for n in places if list(texts[n : n + 1]) == [row.content["text"]]}
            places = matched if row.state == "sent" and not attempt else matched | places
    return len(texts) in places
