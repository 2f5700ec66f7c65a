"""Keeps the gaps true: drops what the bot now answers, and clusters the rest by subject."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from bot.content.engines import open_engine
from bot.content.repository import ContentRepository
from bot.settings import Settings
from bot.store import gaps
from bot.store.database import Database
from bot.store.gaps import Member, Miss
from bot.store.leases import release_lease, take_lease
from core.duplicates.subjects import MAX_TEXTS, cluster_by_subject
from core.engine import Engine
from core.faq.rules import question_key
from core.languages import ENGLISH
from core.matching.corpus import in_language
from core.verdict import Verdict

_CHECKED_AT_ONCE = 5000
_LEASE, _LEASE_SECONDS = "sorting", 120


def refresh_gaps(settings: Settings, database: Database) -> None:
    holder = secrets.token_hex(8)
    if take_lease(database, _LEASE, holder, time.time(), _LEASE_SECONDS):
        try:
            contents = ContentRepository(database, settings.languages).read()
            engine = open_engine(settings, contents.knowledge)
            recheck(database, engine, contents.stamp)
            recluster(database, engine, settings.session_minutes)
        finally:
            release_lease(database, _LEASE, holder)


def recheck(database: Database, engine: Engine, stamp: str) -> None:
    """Ask each miss again, so that it leaves with a publish and returns with a rollback."""
    with database.read() as connection:
        misses = gaps.unchecked(connection, stamp, _CHECKED_AT_ONCE)
    texts = list(dict.fromkeys(miss.text for miss in misses))
    ruled_out = engine.knowledge.out_of_scope[-_CHECKED_AT_ONCE:] if texts else ()
    verdicts, unwanted = {t: engine.ask(t) for t in texts}, engine.duplicates(texts, ruled_out)
    settled = {m.turn_id: m.text in unwanted or _is_met(m, verdicts[m.text]) for m in misses}
    gaps.record_check(database, settled, stamp)


def _is_met(miss: Miss, verdict: Verdict) -> bool:
    if verdict.decision != "answer":
        return verdict.decision == "urgent" and not miss.was_urgent
    entry = verdict.matches[0].entry
    was_taught = question_key(miss.text) in map(question_key, entry.phrasings)
    # An answer that was called wrong is no better for being sent again.
    return entry.id != miss.entry_sent and (was_taught or entry.id not in miss.entries_offered)


def recluster(database: Database, engine: Engine, session_minutes: float) -> None:
    with database.read() as connection:
        if not gaps.count_unsorted(connection, session_minutes):
            return
        members = gaps.members(connection, MAX_TEXTS, session_minutes)
        new_ids = count(gaps.unused_id(connection))
    taken = {member.gap for member in members if member.pinned}
    gap_by_turn: dict[int, int] = {}
    for cluster in sorted(_clusters(members, engine), key=len, reverse=True):
        # It joins the group that an operator made, or else keeps the id that most of it had.
        pinned = Counter(member.gap for member in cluster if member.pinned)
        earlier = Counter(m.gap for m in cluster if m.gap is not None and m.gap not in taken)
        gap = next((gap for gap, _ in (pinned or earlier).most_common(1)), None)
        gap = next(new_ids) if gap is None else gap
        taken.add(gap)
        gap_by_turn |= {member.turn_id: gap for member in cluster if member.gap != gap}
    gaps.assign(database, gap_by_turn)


def _clusters(members: Sequence[Member], engine: Engine) -> Iterator[list[Member]]:
    by_text = defaultdict(list)
    for member in members:
        by_text[member.text].append(member)
    by_language: dict[str, dict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for text, same in by_text.items():
        language = same[0].language or engine.languages[0]
        matcher = engine.matchers.get(language)
        by_language[language][matcher.normalizer.normalize(text) if matcher else text] += same
    for language, by_wording in by_language.items():
        wordings, encoder = list(by_wording), engine.encoder if language == ENGLISH else None
        served = engine.matchers.get(language, engine.matcher)
        faq = (in_language(entry, served.normalizer.language) for entry in served.knowledge.entries)
        phrasings = (text for entry in faq for text in entry.phrasings)
        for places in cluster_by_subject([text.split() for text in wordings], encoder, phrasings):
            yield [member for place in places for member in by_wording[wordings[place]]]
