"""What each sender says, and what a bot that meets no fault replies."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from adapters.message import Address, Message
from benchmarks.traffic import ORIGIN, api_call
from bot.content.engines import open_engine
from bot.content.repository import ContentRepository
from bot.service.redis_cache import RedisCache
from bot.service.reloader import snapshot_of
from bot.service.turns import TurnProcessor
from bot.settings import Settings
from bot.store.crypto import open_crypto
from bot.store.database import open_database
from core.starter import starter_entries
from tests.fakes import africastalking, telegram, twilio
from tests.fakes.inbound import Inbound

MESSAGES_PER_SENDER = 10
_CHANNELS = {"twilio": 4, "africastalking": 5, "telegram": 1}  # Telegram takes 30 sends a second


@dataclass
class Said:
    id: int
    channel: str
    sender: str
    text: str
    copy: str  # "", or when a second copy arrives: "at once" or "late"
    expected: str | None = None
    is_emergency: bool = False
    responses: list[bytes] = field(default_factory=list)  # one for each acknowledged copy

    def request(self) -> Inbound:
        if self.channel == "twilio":
            return twilio.text(ORIGIN, self.text, self.sender, str(self.id))
        if self.channel == "api":
            return api_call("messages", id=str(self.id), sender=self.sender, text=self.text)
        if self.channel == "telegram":
            return telegram.webhook(telegram.text(self.text, int(self.sender), self.id))
        return africastalking.text(self.text, self.sender, str(self.id))


def conversations(senders: int, chance: random.Random) -> list[list[Said]]:
    """Half the messages are MORE, MENU or a pick, whose replies depend on all that came before."""
    questions = [entry.question for entry in starter_entries()]
    script = []
    for number in range(senders):
        [channel] = chance.choices(list(_CHANNELS), list(_CHANNELS.values()))
        sender = f"{'' if channel == 'telegram' else '+'}2677{number:07}"
        conversation = []
        for place in range(MESSAGES_PER_SENDER):
            texts = [chance.choice(questions), "MORE", "MENU", str(chance.randint(1, 3))]
            [text] = chance.choices(texts, [5, 3, 1, 1])
            [copy] = chance.choices(["", "at once", "late"], [18, 1, 1])
            message_id = 1 + number * MESSAGES_PER_SENDER + place
            conversation.append(Said(message_id, channel, sender, text, copy))
        script.append(conversation)
    return script


def rehearse(messages: Sequence[Said], settings: Settings) -> None:
    """Fill in `expected`, one message at a time, on a database of its own."""
    with open_database(settings) as database:
        processor = TurnProcessor(
            settings, database, open_crypto(settings, database), RedisCache(settings)
        )
        contents = ContentRepository(database).read()
        snapshot = snapshot_of(settings, contents, open_engine(settings, contents.knowledge))
        for said in messages:
            medium = "telegram" if said.channel == "telegram" else "sms"
            message = Message(str(said.id), Address(said.channel, medium, said.sender), said.text)
            result = processor.process(message, snapshot, inline=True)
            said.expected = result.reply and result.reply.text
            said.is_emergency = result.decision == "urgent"
