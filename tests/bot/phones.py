"""The bot in one process, with an engine that follows a script, and phones that text it."""

import itertools
import time
from dataclasses import replace
from types import SimpleNamespace

from sqlalchemy import select

from adapters.message import Address, Message
from bot.content.languages import texts_in_use
from bot.conversation.catalogue import Catalogue
from bot.conversation.context import ContentSnapshot
from bot.service.operator_replies import offer_call, requeue_unanswered, send_reply
from bot.service.redis_cache import RedisCache
from bot.service.turns import TurnProcessor
from bot.store import calls, conversations
from bot.store.crypto import open_crypto
from bot.store.notes import add_note
from bot.store.thread import thread_of
from core.text.tokens import parse
from core.urgent import shipped_rulebook
from core.verdict import Assessment, Match, SafetyText, Verdict
from tests.content import contents_of, entry

STEPS = [f"Step {number} is to wait your turn at window number {number}." for number in range(20)]
HOURS = entry("hours", "When is the clinic open?", "It is open from 8 to 5.", topic="Visits")
PLACE = entry("place", "Where is the clinic?", "It is by the market.", topic="Visits")
COST = entry("cost", "What does a visit cost?", "It is free.", topic="Money")
LONG = entry("long", "How do I register?", " ".join(STEPS), topic="Visits")
ENTRIES = (HOURS, PLACE, COST, LONG)
CATEGORIES = {
    name: shipped_rulebook().safety[name].original for name in shipped_rulebook().categories
}


class ScriptedEngine:
    """An entry's id gets its answer, several ids a menu, and category names are urgent.

    "maybe-abuse" may be urgent, "in-sw" is in Swahili, and "ranked" answers with the first id.
    """

    urgent = SimpleNamespace(book=shipped_rulebook())

    def __init__(self, entries, languages=("en",)):
        self._entries = {entry.id: entry for entry in entries}
        self.languages, self.previous = languages, None

    def screen(self, text, language=None):
        words = text.text.split()
        urgent = tuple(word for word in words if word in CATEGORIES)
        language = next(
            (w[3:] for w in words if w.startswith("in-")), language or self.languages[0]
        )
        return Verdict(
            text.text,
            "",
            "urgent" if urgent else "none",
            urgent=urgent,
            possibly_urgent=tuple(word[6:] for word in words if word.startswith("maybe-")),
            safety=tuple(SafetyText(n, CATEGORIES[n].action, CATEGORIES[n].advice) for n in urgent),
            language=language,
            is_served=language in self.languages,
            is_screened=language in ("en", "sw", "tn", "zu", "fr", "pt"),
        )

    def assess(self, text, language):
        found = self.screen(text, language)
        return Assessment(found.urgent, found.possibly_urgent)

    def ask(self, text, previous=None, language=None):
        self.previous, words, verdict = previous, text.split(), self.screen(parse(text), language)
        named = [word for word in words if word in self._entries and verdict.is_served]
        matches = tuple(Match(self._entries[word], 0.9) for word in named)
        is_sure = matches and ("and" in words or "ranked" in words)
        decision = "answer" if is_sure else ("none", "answer", "menu")[min(len(matches), 2)]
        return replace(
            verdict,
            normalized=text.lower(),
            decision="urgent" if verdict.urgent else decision,
            match_decision=decision,
            matches=matches,
            second=matches[1].entry if "and" in words and matches[1:] else None,
            menu_size=min(len(matches), 3) if decision == "menu" else 0,
        )

    def similar(self, text, limit=5):
        return (Match(next(iter(self._entries.values())), 0.9),)

    def related(self, id, language=None):
        return [PLACE, COST] if id == "hours" else []


class Line:
    def __init__(self, settings, database, entries=ENTRIES, documents=None, **changed):
        self.settings, self.database = settings.model_copy(update=changed), database
        self.crypto = open_crypto(settings, database)
        self.processor = TurnProcessor(
            self.settings, database, self.crypto, RedisCache(self.settings)
        )
        self.outbox, languages = self.processor.outbox, self.settings.languages
        engine = ScriptedEngine(entries, languages)
        self.snapshot = ContentSnapshot(
            "",
            engine,
            texts_in_use(contents_of(entries, languages, **documents or {}), languages),
            Catalogue(entries),
            engine,
        )

    def phone(self, medium="sms", sender="+26771234567", inline=True, channel="gateway"):
        return Phone(self, Address(channel, medium, sender), inline)

    def run_jobs(self):
        """What the service does every few seconds."""
        self.outbox.sweep(time.time())
        requeue_unanswered(self.processor, self.snapshot.texts, time.time())

    def send_queued(self, state="sent"):
        """As a provider that takes everything would, or one that refuses it."""
        while claimed := self.outbox.claim("gateway", 100, time.time()):
            for reply in claimed:
                self.outbox.finish(reply, state, error=None if state == "sent" else "30003")
        self.outbox.sweep(time.time())

    def rows(self, table):
        with self.database.read() as connection:
            return connection.execute(select(table).order_by(*table.primary_key)).all()


class Phone:
    _ids = itertools.count(1000)  # past those in tests/releases, which would count as redeliveries

    def __init__(self, line, address, inline):
        self.line, self.address, self.inline = line, address, inline
        self.pseudonym = line.crypto.pseudonym(address.medium, address.sender)

    def message(self, text, **more):
        return replace(Message(f"m{next(self._ids)}", self.address, text), **more)

    def deliver(self, message):
        self.last = self.line.processor.process(message, self.line.snapshot, inline=self.inline)
        return self.last.reply.text if self.last.reply else None

    def text(self, words, **more):
        """The reply's text, or None."""
        return self.deliver(self.message(words, **more))

    @property
    def thread(self):
        with self.line.database.read() as connection:
            return thread_of(connection, self.pseudonym)

    @property
    def conversation(self):
        return self.thread.conversation

    def buttons(self):
        return {option.label: option.action for row in self.last.reply.buttons for option in row}

    def press(self, action):
        return self.text(action, kind="button")


class Counsellor:
    """Each action is taken with the turns in `seen` on the screen, or else with all of them."""

    def __init__(self, line, name="nurse"):
        self.line, self.name = line, name

    def read(self, phone, seen=None):
        seen = list(phone.thread.unread) if seen is None else seen
        with self.line.database.write() as connection:
            conversations.acknowledge(connection, phone.pseudonym, self.name, seen)

    def take(self, phone, seen=None, **more):
        with self.line.database.write() as connection:
            conversations.take(connection, phone.pseudonym, self.name, **more)
        self.read(phone, seen)

    def release(self, phone):
        with self.line.database.write() as connection:
            conversations.release(connection, phone.pseudonym, self.name)

    def reply(self, phone, text, seen=None, **more):
        self.read(phone, seen)
        processor, texts = self.line.processor, self.line.snapshot.texts
        with self.line.database.write() as connection:
            return send_reply(
                processor, connection, texts, phone.pseudonym, text, self.name, **more
            )

    def close(self, phone, outcome="answered", seen=None):
        self.read(phone, seen)
        counts = self.line.processor.daily_counts
        with self.line.database.write() as connection:
            conversations.close(connection, counts, phone.pseudonym, self.name, outcome)

    def offer_call(self, phone):
        processor, texts = self.line.processor, self.line.snapshot.texts
        with self.line.database.write() as connection:
            offer_call(processor, connection, texts, phone.pseudonym, self.name)

    def reveal(self, phone):
        with self.line.database.write() as connection:
            return calls.reveal(connection, self.line.crypto, phone.pseudonym, self.name)

    def note(self, phone, text):
        with self.line.database.write() as connection:
            add_note(connection, self.line.crypto, phone.pseudonym, self.name, text)
        return phone.thread.items[-1].text
