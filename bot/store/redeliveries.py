"""A stored turn's reply when its message comes again, or when its response never left."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from adapters.message import Medium, Message
from adapters.reply import Outgoing
from bot.conversation.session import Handler
from bot.store.clock import LEEWAY_SECONDS
from bot.store.crypto import HALF_KEY, Crypto
from bot.store.daily_counts import DailyCounts
from bot.store.database import Database
from bot.store.log import INTERRUPTED, NEVER_LEFT
from bot.store.outbox import hurry_safety_texts, outgoing_from
from bot.store.schema import replies, senders, turns
from bot.store.undelivered import unlist

RESPONSE_SECONDS = 15  # longer than a living process takes from a commit to its confirmation
_EARLIER = (
    select(turns, replies.c.content, replies.c.state, replies.c.expires_at)
    .outerjoin(replies, replies.c.reference == turns.c.key)
    .where(turns.c.key == bindparam("key"))
)
_NEWEST_WITH_ID = (
    select(turns.c.key)
    .where(turns.c.sender == bindparam("sender"), turns.c.message_id == bindparam("id"))
    .order_by(turns.c.id.desc())
    .limit(1)
)
_CONFIRM = (
    replies.update()
    .where(replies.c.reference.in_(bindparam("keys", expanding=True)))
    .values(responding_since=None)
)


@dataclass(frozen=True, slots=True)
class Earlier:
    decision: str
    reply: Outgoing | None  # only one that the webhook's response should carry again
    urgent: tuple[str, ...]
    language: str
    options: tuple[tuple[int, str], ...]
    handler: Handler
    silence: str | None
    entry_id: str | None


class Redeliveries:
    def __init__(
        self,
        database: Database,
        crypto: Crypto,
        counts: DailyCounts,
        can_send: Callable[[Medium], bool],
    ) -> None:
        self._database, self._crypto, self._can_send = database, crypto, can_send
        self._counts = counts

    def key_of(self, message: Message, sender: str) -> str:
        """Where an id may be used again, only its newest text can be a redelivery.

        So "1" after one menu and "1" after the next are two turns. Such a key has one half for
        the text, and one for the turn before it.
        """
        if not message.id_may_repeat:
            return self._crypto.turn_key(message)
        with self._database.read() as connection:
            newest: str = (
                connection.scalar(_NEWEST_WITH_ID, {"sender": sender, "id": message.id}) or ""
            )
        of_text = self._crypto.turn_key(message, message.text)[:HALF_KEY]
        if newest.startswith(of_text):
            return newest
        return of_text + self._crypto.turn_key(message, newest)[:HALF_KEY]

    def earlier(self, key: str, medium: Medium, *, inline: bool) -> Earlier | None:
        """What a redelivery gets."""
        with self._database.read() as connection:
            row = connection.execute(_EARLIER, {"key": key}).first()
        if row is None:
            return None
        outgoing = outgoing_from(row.content) if row.content else None
        # A program that asks again has no shared phone to fear.
        replays = inline and outgoing and (medium == "api" or time.time() < row.expires_at)
        return Earlier(
            row.decision,
            outgoing if replays and self._hand_over_again(key) else None,
            tuple(filter(None, row.urgent.split(","))),
            row.language,
            outgoing.options if outgoing else (),
            row.handler,
            row.silence,
            row.entry_id,
        )

    def _hand_over_again(self, key: str) -> bool:
        """`attempts` counts the further responses that carry an inline reply."""
        this, now = replies.update().where(replies.c.reference == key), time.time()
        again = this.where(replies.c.state == "handed_over").values(attempts=replies.c.attempts + 1)
        given_up = this.where(replies.c.error.in_((NEVER_LEFT, INTERRUPTED))).returning(replies)
        with self._database.write() as connection:
            if connection.execute(again).rowcount:
                return True
            anew = given_up.values(state="handed_over", error=None, responding_since=now)
            reply = connection.execute(anew).first()
            if reply:
                unlist(connection, self._counts, reply.id, now)
            return reply is not None

    def confirm(self, keys: Sequence[str]) -> None:
        """Responses with these turns' replies have left."""
        with self._database.write() as connection:
            connection.execute(_CONFIRM, {"keys": keys})

    def take_back(self, key: str) -> None:
        """A response with this turn's reply never left. If no other did, the outbox sends it."""
        one_fewer = replies.update().where(
            replies.c.reference == key, replies.c.state == "handed_over", replies.c.attempts > 0
        )
        with self._database.write() as connection:
            if not connection.execute(one_fewer.values(attempts=replies.c.attempts - 1)).rowcount:
                self._give_up(connection, key, "failed", NEVER_LEFT, resend=True)

    def sweep(self, now: float) -> None:
        """Settle the replies whose process died between the commit and the confirmation."""
        since = replies.c.responding_since
        overdue = select(replies.c.reference, replies.c.is_safety).where(
            since.is_not(None), ~since.between(now - RESPONSE_SECONDS, now + LEEWAY_SECONDS)
        )
        with self._database.read() as connection:
            if not connection.execute(overdue).first():
                return
        with self._database.write() as connection:
            for key, is_safety in connection.execute(overdue.with_for_update()).all():
                # It may have left, and only a safety text is better sent twice than never.
                self._give_up(connection, key, "unknown", INTERRUPTED, resend=is_safety)

    def _give_up(
        self, connection: Connection, key: str, state: str, error: str, *, resend: bool
    ) -> None:
        unsent = (replies.c.reference == key, replies.c.state == "handed_over")
        theirs = select(senders.c.id, senders.c.address).join(
            replies, replies.c.sender == senders.c.id
        )
        sender, address = connection.execute(theirs.where(*unsent)).first() or ("", None)
        this, now = replies.update().where(*unsent), time.time()
        if resend and address and self._can_send(self._crypto.decrypt_address(address).medium):
            connection.execute(this.values(state="queued", due_at=now, address=address))
            hurry_safety_texts(connection, sender, now)
        else:
            connection.execute(this.values(state=state, error=error))
        connection.execute(_CONFIRM, {"keys": [key]})
