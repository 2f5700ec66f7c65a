"""Replies that no message asked for: an operator's, and word that a counsellor is away."""

import hashlib
import secrets
import time
from typing import Literal

from sqlalchemy import Connection, select

from adapters.layout import fit
from adapters.reply import Outgoing, Reply
from bot.conversation.replies import closed_line, shared_code_line
from bot.conversation.session import HELD_SECONDS, LATE_SECONDS, Session
from bot.conversation.texts import Texts
from bot.service.turns import REPLY_SECONDS, TurnProcessor
from bot.store import conversations
from bot.store.calls import forget_calls
from bot.store.opening_hours import stored_hours
from bot.store.outbox import NewReply, add_reply, hurry_safety_texts
from bot.store.schema import replies, senders, turns
from bot.store.senders import EncryptedSession
from bot.store.waits import recount_replies
from core.errors import InputError

MAX_REPLY_LENGTH = 1500


def send_reply(
    processor: TurnProcessor,
    connection: Connection,
    texts: Texts,
    sender: str,
    text: str,
    author: str,
    *,
    token: str = "",
) -> Literal["queued", "held", "repeated"]:
    """Take the conversation and reply, within the caller's write transaction.

    `token` names one showing of the form: the same text with it is sent once. Raises InputError
    where nothing can be sent.
    """
    text = text.strip()
    if not 0 < len(text) <= MAX_REPLY_LENGTH:
        raise InputError(f"A reply has 1 to {MAX_REPLY_LENGTH:,} characters, not {len(text):,}.")
    named = "\0".join([sender, token or secrets.token_hex(16), text]).encode(errors="replace")
    reference = hashlib.blake2b(named, digest_size=16).hexdigest()
    conversations.lock(connection, sender)
    if connection.scalar(select(replies.c.id).where(replies.c.reference == reference)):
        return "repeated"
    found = conversations.take(connection, sender, author)
    recipient = _Recipient(processor, connection, found, author)
    if recipient.refusal:
        raise InputError(recipient.refusal)

    is_prompt = recipient.can_be_sent_to and recipient.quiet_seconds <= LATE_SECONDS
    if is_prompt:
        recipient.send(texts, text, reference)
    else:  # someone else may have the phone by now, so the words wait until they are asked for
        recipient.hold(text, reference)
        if recipient.can_be_sent_to:
            notice = _Recipient(processor, connection, found, None)
            notice.send(texts, notice.worded(texts).say("reply_waiting"))
    found = conversations.update(connection, found, lost_reply_id=None, call=found.agreement)
    recount_replies(connection, processor.daily_counts, found)
    return "queued" if is_prompt else "held"


def offer_call(
    processor: TurnProcessor,
    connection: Connection,
    texts: Texts,
    sender: str,
    author: str,
    *,
    token: str = "",
) -> Literal["queued", "held", "repeated"]:
    """Ask whether the sender may be phoned. Their answer replaces what they said before."""
    found = conversations.take(connection, sender, author)
    offer = texts.in_language(found.language).say("call_offer")
    sent = send_reply(processor, connection, texts, sender, offer, author, token=token)
    if sent != "repeated":
        forget_calls(connection, sender)
    if sent == "queued":  # a yes is no answer to an offer that is still held
        conversations.update(connection, found, call="offered")
    return sent


def requeue_unanswered(processor: TurnProcessor, texts: Texts, now: float) -> None:
    """Return to the queue those whose counsellor has left them, and tell those who wait."""
    settings, patience = processor.settings, processor.settings.counsellor_minutes * 60

    def is_overdue(found: conversations.Conversation) -> bool:
        left = found.seconds_left(now, patience)
        return left is not None and left < 0

    with processor.database.read() as connection:
        overdue = list(filter(is_overdue, conversations.all_taken(connection)))
    for sender in (one.sender for one in overdue):
        hours = stored_hours(processor.database)
        with processor.database.write() as connection:
            found = conversations.lock(connection, sender)
            if not found or not is_overdue(found):
                continue
            found = conversations.requeue(connection, found, now)
            recipient = _Recipient(processor, connection, found, None)
            is_expected = found.reason in ("urgent", "person") and found.waiting_since
            is_recent = recipient.quiet_seconds <= patience + LATE_SECONDS
            if is_expected and is_recent and not recipient.refusal and recipient.can_be_sent_to:
                own = recipient.worded(texts)
                words = own.say("waiting_staffed" if found.replied_at else "counsellor_away")
                recipient.send(texts, f"{words} {closed_line(own, settings, hours, now)}".strip())


class _Recipient:
    """A locked sender, reached over their own channel and without showing the address."""

    def __init__(
        self,
        processor: TurnProcessor,
        connection: Connection,
        found: conversations.Conversation,
        author: str | None,
    ) -> None:
        self._processor, self._connection = processor, connection
        sender = found.sender
        self._sender, self._author, self._language = sender, author, found.language
        self._turn_id = conversations.newest_turn(connection, sender)
        turn = connection.execute(select(turns).where(turns.c.id == self._turn_id)).one()
        self.now = time.time()
        self.quiet_seconds = self.now - turn.at
        row = connection.execute(select(senders).where(senders.c.id == sender)).first()
        if row is None or row.address is None:
            self.refusal = "This person's address has been deleted, so there is no way to reply."
            return
        stopped = "This person has opted out, so nothing can be sent to them."
        self.refusal = stopped if row.opted_out else ""
        self._row, self._address = row, processor.crypto.decrypt_address(row.address)

    @property
    def can_be_sent_to(self) -> bool:
        return self._processor.can_send(self._address.medium)

    def worded(self, texts: Texts) -> Texts:
        """In the language that they chose, or else the conversation's."""
        session = self._session()
        return texts.in_language(
            session.language if session.dialog.keeps_language else self._language
        )

    def send(self, texts: Texts, text: str, reference: str = "") -> None:
        footer = shared_code_line(
            self.worded(texts), self._processor.settings, self._address.channel
        )
        outgoing = fit(Reply(text, whole=True, footer=footer), self._address.medium, 1).outgoing
        hurry_safety_texts(self._connection, self._sender, self.now)
        self._add(outgoing, reference or secrets.token_hex(16), "queued", REPLY_SECONDS)

    def hold(self, text: str, reference: str) -> None:
        stored, version = self._processor.senders, self._row.version
        session = self._session().holding(text, self.now)
        stored.save(self._connection, self._sender, version, stored.encrypt(session))
        self._add(Outgoing(text), reference, "held", HELD_SECONDS)

    def _session(self) -> Session:
        stored = EncryptedSession(self._row.version, False, self._row.session)
        return self._processor.senders.decrypt(stored).at(self.now)

    def _add(
        self, outgoing: Outgoing, reference: str, state: Literal["queued", "held"], seconds: float
    ) -> None:
        channel, expires_at = self._address.channel, self.now + seconds
        reply = NewReply(
            reference, channel, outgoing, state, expires_at, self._language, self._author
        )
        add_reply(self._connection, reply, self._turn_id, self._sender, self._row.address, self.now)
        kind = "operator" if self._author else "notice"
        self._processor.daily_counts.add(
            self._connection, self.now, channel, kind, self._language, outgoing.segments
        )
