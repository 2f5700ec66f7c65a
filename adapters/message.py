"""What arrives from a provider, in terms that every channel shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Medium = Literal["sms", "whatsapp", "telegram", "ussd", "local", "api"]
Kind = Literal[
    "text",
    "button",  # `text` is the action of the option that was pressed
    "unreadable",  # a photo, sticker or voice note without words
    "group",  # said in a group chat; `text` is always empty
    "stop",  # an opt-out or block that the provider reports
    "start",  # /start, a new USSD session, or an opt-in that the provider reports
    "notice",  # an SMS from a name or a short code, which no person can be reached at
    "call_me",  # a please-call-me that the network relayed; the address is the asker's
]


@dataclass(frozen=True, slots=True, repr=False)  # no repr, so that it cannot reach a log
class Address:
    channel: str  # the adapter's name
    medium: Medium
    sender: str  # a phone number without any "whatsapp:" prefix, or a chat id
    route: Mapping[str, str] = field(default_factory=dict)  # what else a reply needs


@dataclass(frozen=True, slots=True, repr=False)
class Message:
    id: str  # the provider's; the same on redelivery, and free of numbers and text
    address: Address
    text: str = ""
    kind: Kind = "text"
    silent: bool = False  # the provider has answered it, or it needs no reply
    provider_confirms_stop: bool = False  # it took this very text for an opt-out, and said so
    provider_confirms_start: bool = False  # it answers this text if the sender had opted out
    id_may_repeat: bool = False  # a flow engine may send another text under the same id
    other_id: str = ""  # a second name for the same sender, such as WhatsApp's user id
    album: str = ""  # equal for the photos that were sent together
    receipt: str = ""  # what `Adapter.settle` needs, such as a button press's id
    sent_at: float | None = None  # Unix time by the provider's clock, where it says


@dataclass(frozen=True, slots=True)
class DeliveryReport:
    """News of a reply's delivery, by our reference or else by the provider's id."""

    state: Literal["sent", "delivered", "failed"]
    reference: str = ""
    provider_id: str = ""
    error: str = ""  # a code, never the provider's prose, which can quote the number
    opted_out: bool = False
    channel: str = ""  # filled in by the service


Event = Message | DeliveryReport
