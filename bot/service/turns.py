"""A message's way through the bot: session, conversation, fitting, one commit."""

import time
from dataclasses import dataclass, fields, replace

from adapters.layout import fit
from adapters.message import Medium, Message
from adapters.reply import Outgoing
from bot.conversation.context import ContentSnapshot, Context, Filing, Outcome
from bot.conversation.dialog import converse, latest_input
from bot.conversation.opening_hours import OpeningHours
from bot.conversation.reactions import may_quote
from bot.conversation.session import Handler, Session
from bot.service.log import described, log
from bot.service.redis_cache import RedisCache
from bot.settings import Settings
from bot.store.crypto import Crypto
from bot.store.daily_counts import SAFETY_DECISIONS, DailyCounts
from bot.store.database import Database, StoreUnavailable
from bot.store.identities import sender_of
from bot.store.opening_hours import stored_hours
from bot.store.outbox import NewReply, Outbox
from bot.store.redeliveries import Redeliveries
from bot.store.schema import SIMULATOR
from bot.store.senders import EncryptedSession, Senders, StaleSession
from bot.store.turns import AlreadyErased, AlreadyStored, NewTurn, Turns
from core.errors import NotIndexed

REPLY_SECONDS = 15 * 60  # phones are shared: later, someone else may be holding it
SAFETY_TEXT_SECONDS = 24 * 3600
_LONGEST_PROVIDER_QUEUE = 25 * 3600  # an older time stamp comes from a wrong clock
_TRIES = 10


@dataclass(frozen=True, slots=True)
class TurnResult:
    key: str  # also the reply's reference
    decision: str
    reply: Outgoing | None  # for the caller to pass on; None if the outbox has it
    queued: bool = False
    redelivered: bool = False
    segments: int = 0
    urgent: tuple[str, ...] = ()
    language: str = ""
    options: tuple[tuple[int, str], ...] = ()  # the reply's numbered ones
    handler: Handler = "bot"  # who has the sender after this turn
    silence: str | None = None  # why there is no reply
    entry_id: str | None = None


class TurnProcessor:
    """Blocking, and safe to call from several threads."""

    def __init__(
        self, settings: Settings, database: Database, crypto: Crypto, redis_cache: RedisCache
    ) -> None:
        self.settings, self.database, self.crypto, self.redis_cache = (
            settings,
            database,
            crypto,
            redis_cache,
        )
        self.senders = Senders(database, crypto)
        self.daily_counts = DailyCounts(database, settings.timezone)
        self._turns = Turns(database, crypto, self.senders, self.daily_counts)
        self.redeliveries = Redeliveries(database, crypto, self.daily_counts, self.can_send)
        self.outbox = Outbox(database, self.daily_counts)
        self._segments_today = {False: 0, True: 0}  # ordinary replies, and safety texts
        self._hours: OpeningHours | None = None
        self._read_at = 0.0

    def process(
        self,
        message: Message,
        snapshot: ContentSnapshot,
        *,
        inline: bool,
        arrived_at: float | None = None,
        may_wait: bool = False,
    ) -> TurnResult:
        """Store the turn, once. With `inline`, the caller delivers the reply.

        With no index, a question raises NotIndexed if it `may_wait`, and else goes to a person.
        """
        started = time.time()
        arrived_at = min(arrived_at or started, started)
        message = replace(message, sent_at=_sent_at(message, arrived_at))
        sender = sender_of(self.database, self.crypto, message)
        key = self.redeliveries.key_of(message, sender)
        with self.redis_cache.lock(sender):
            cached = self.redis_cache.session(sender)
            for _ in range(_TRIES):
                stored, cached = cached or self._load(sender), None
                context = self._context(message, sender, snapshot, key)
                received, session = latest_input(message, self._session(sender, stored))
                outcome = _outcome(received, session, context)
                if may_wait and snapshot.engine is None and _needs_index(outcome):
                    raise NotIndexed
                outcome, reply = self._fitted(received, outcome, context, inline)
                took_ms = (time.time() - started) * 1000
                turn = NewTurn(
                    key, sender, arrived_at, context.now, took_ms, received, outcome, reply
                )
                try:
                    return self._commit(turn, stored.version)
                except StaleSession:
                    continue
                except AlreadyErased:
                    return TurnResult(key, "erased", None, redelivered=True)
                except AlreadyStored:
                    if again := self._redelivery(key, message.address.medium, inline):
                        return again
        raise StoreUnavailable("One sender has too many messages under way at once.")

    def can_send(self, medium: Medium) -> bool:
        """Whether a text can reach a sender other than in the response to their own."""
        if medium == "api":
            return bool(self.settings.api_callback_url)
        return medium not in ("ussd", "local")

    def _load(self, sender: str) -> EncryptedSession:
        with self.database.read() as connection:
            return self.senders.load(connection, sender)

    def _session(self, sender: str, stored: EncryptedSession) -> Session:
        session = self.senders.decrypt(stored)
        times = session.replies_that_matter(time.time())
        return session.having_lost(self._turns.lost_replies(sender, times)) if times else session

    def _context(
        self, message: Message, sender: str, snapshot: ContentSnapshot, key: str
    ) -> Context:
        """Other workers' segments and new opening hours are seen within a second."""
        now = time.time()
        if abs(now - self._read_at) > 1:
            day = self.daily_counts.day(now)
            for safety in (False, True):
                self._segments_today[safety] = self.daily_counts.segments_on(day, safety=safety)
            self._hours, self._read_at = stored_hours(self.database), now
        return Context(
            snapshot,
            self.settings,
            now,
            key,
            segments_today=self._segments_today[False],
            is_over_safety_cap=self._segments_today[True] >= self.settings.daily_safety_segments,
            recent_replies=self._turns.recent_replies(sender) if may_quote(message.text) else (),
            hours=self._hours,
        )

    def _fitted(
        self, message: Message, outcome: Outcome, context: Context, inline: bool
    ) -> tuple[Outcome, NewReply | None]:
        if outcome.reply is None:
            return outcome, None
        channel, medium = message.address.channel, message.address.medium
        fitted = fit(outcome.reply, medium, self.settings.sms_segments)
        is_safety = outcome.reply.is_safety
        life = SAFETY_TEXT_SECONDS if is_safety else REPLY_SECONDS
        expires_at = (context.now if is_safety else message.sent_at or context.now) + life
        reply = NewReply(
            context.turn_key,
            channel,
            fitted.outgoing,
            "handed_over" if inline else "queued",
            expires_at,
            outcome.language,
            is_safety=is_safety,
            needs_confirming=inline and channel != SIMULATOR and medium != "local",
        )
        if expires_at > context.now:
            return outcome.shown(fitted, context.now), reply
        # It is never shown, so a question is still open and a held reply is still unread.
        filing = outcome.inbox or (Filing("undelivered") if outcome.verdict else None)
        effect = None if outcome.effect == "mark_held_read" else outcome.effect
        unsent = replace(fitted.outgoing, segments=0)
        expired = replace(reply, state="expired", outgoing=unsent)
        return replace(outcome, inbox=filing, effect=effect), expired

    def _commit(self, turn: NewTurn, expected_version: int) -> TurnResult:
        outcome, reply = turn.outcome, turn.reply
        session = self.senders.encrypt(outcome.session)
        self._turns.commit(turn, expected_version, session)
        # A cached session has no handover, so only one that the inbox plays no part in is kept.
        if not (outcome.effect or outcome.inbox or outcome.session.handover):
            self.redis_cache.keep_session(turn.sender, session)
        else:
            self.redis_cache.forget_session(turn.sender)
        segments = reply.outgoing.segments if reply else 0
        self._segments_today[outcome.decision in SAFETY_DECISIONS] += segments
        return TurnResult(
            turn.key,
            outcome.decision,
            reply.outgoing if reply and reply.state == "handed_over" else None,
            queued=reply is not None and reply.state == "queued",
            segments=segments,
            urgent=outcome.verdict.urgent if outcome.verdict else (),
            language=outcome.language,
            options=reply.outgoing.options if reply else (),
            handler=outcome.handler,
            silence=outcome.silence,
            entry_id=outcome.entry_id,
        )

    def _redelivery(self, key: str, medium: Medium, inline: bool) -> TurnResult | None:
        earlier = self.redeliveries.earlier(key, medium, inline=inline)
        if earlier is None:
            return None
        stored = {field.name: getattr(earlier, field.name) for field in fields(earlier)}
        return TurnResult(key, redelivered=True, **stored)


def _outcome(message: Message, session: Session, context: Context) -> Outcome:
    """Refusing a text that breaks the engine would only bring it back for ever."""
    for engine_use in ("ask", "screen"):
        try:
            return converse(message, session, replace(context, engine_use=engine_use))
        except Exception as error:
            log.error("turn_crashed", **described(error))
    return converse(message, session, replace(context, engine_use="none"))


def _needs_index(outcome: Outcome) -> bool:
    """Keywords, emergencies and what is for a person do not."""
    return outcome.verdict is not None and outcome.handler == "bot"


def _sent_at(message: Message, now: float) -> float:
    credible = message.sent_at and now - _LONGEST_PROVIDER_QUEUE < message.sent_at < now
    return message.sent_at if message.sent_at and credible else now
