"""What a turn of conversation is given, and what it comes to."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from adapters.reply import Fitted, Reply
from bot.conversation.calls import CallWish
from bot.conversation.catalogue import Catalogue
from bot.conversation.opening_hours import OpeningHours
from bot.conversation.session import Handler, Reason, Session
from bot.conversation.texts import Texts
from bot.settings import Settings
from core.engine import Engine
from core.errors import NotIndexed
from core.urgent import UrgentDetector
from core.verdict import Verdict

Decision = Literal[
    "answer",
    "menu",
    "none",
    "urgent",
    "picked",  # an entry chosen from a list
    "declined",  # "none of these"
    "more",
    "browse",
    "no_list",  # a pick or MORE with nothing to apply to
    "feedback",
    "read",  # an operator's held reply was asked for
    "person",
    "help",
    "greeting",
    "thanks",
    "stop",
    "start",
    "erase",
    "erased",
    "unreadable",
    "group",
    "limited",
    "opted_out",
    "support",  # a reply in the day after self-harm or abuse
    "waiting",  # it joined the queue
    "counsellor",  # it went to the counsellor who has the sender
    "confused",
    "language",
    "kept",  # ERASE was declined
    "reaction",
    "notice",  # from a carrier
]
# Why a message got no reply.
Silence = Literal[
    "counsellor",
    "acknowledged",  # they were told a short while ago that a person will read it
    "reaction",
    "notice",
    "album",
    "provider",  # it has answered, or the message needs no answer
    "opted_out",
    "limit",
    "cap",
]


@dataclass(frozen=True, slots=True)
class ContentSnapshot:
    """One published state of the content. It is swapped whole, so a turn never sees a mix."""

    stamp: str
    engine: Engine | None  # None until an index has been built
    texts: Texts
    catalogue: Catalogue
    quick_detector: UrgentDetector  # it goes by the wording alone, and needs no encoder or index

    @property
    def unscreened(self) -> list[str]:
        """The served languages in which emergencies are not recognised."""
        return [code for code in self.texts.served if not self.quick_detector.is_screened(code)]

    @property
    def detector_fault(self) -> str | None:
        return (self.engine and self.engine.urgent.fault) or self.quick_detector.fault

    def require_engine(self) -> Engine:
        if self.engine is None:
            raise NotIndexed
        return self.engine


@dataclass(frozen=True, slots=True)
class Context:
    snapshot: ContentSnapshot
    settings: Settings
    now: float
    turn_key: str
    segments_today: int = 0  # apart from safety texts'
    is_over_safety_cap: bool = False
    recent_replies: tuple[str, ...] = ()  # given only where the text may quote one
    engine_use: Literal["ask", "screen", "none"] = "ask"  # less, once it has failed on this text
    hours: OpeningHours | None = None

    @property
    def is_staffed(self) -> bool:
        return self.settings.staffed or self.hours is not None


@dataclass(frozen=True, slots=True)
class Vote:
    """What a sender made of an earlier turn. It only ever becomes a suggestion to operators."""

    turn_key: str
    kind: Literal["picked", "helpful", "unhelpful", "declined"]
    entry_id: str | None = None


@dataclass(frozen=True, slots=True)
class Filing:
    """How a turn goes into the inbox."""

    reason: Reason
    is_cause: bool = True  # and not just a sequel to an earlier turn, so it alerts again
    awaits_reply: bool = True
    reopens: bool = False  # the sender's last conversation, if that is closed


@dataclass(frozen=True, slots=True)
class Outcome:
    decision: Decision
    reply: Reply | None
    session: Session
    verdict: Verdict | None = None
    entry_id: str | None = None
    inbox: Filing | None = None
    is_gap: bool = False  # the FAQ has no answer to it
    silence: Silence | None = None  # set whenever there is no reply
    vote: Vote | None = None
    alert: Literal["loop", "cap", "safety_cap"] | None = None
    effect: Literal["erase", "cancel_replies", "mark_held_read"] | None = None  # on the store
    language: str = ""
    call: CallWish | None = None
    handler: Handler = "bot"  # who has the sender now

    def shown(self, fitted: Fitted, now: float) -> Self:
        """Once its reply is fitted and on its way."""
        assert self.reply
        session = self.session.having_shown(self.reply, fitted)
        if self.effect == "mark_held_read":
            session = replace(session, held=(), last_read=session.held, last_read_at=now)
        return replace(self, session=session)

    def silenced(self, why: Silence) -> Self:
        """A held reply that is not shown stays unread."""
        effect = None if self.effect == "mark_held_read" else self.effect
        return replace(self, reply=None, silence=self.silence or why, effect=effect)
