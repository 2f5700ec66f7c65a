"""What each endpoint does."""

import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select

from adapters.base import Refused
from adapters.flow import Flow
from adapters.message import Address, Message
from bot.api import models
from bot.conversation.replies import feedback_action
from bot.service.turns import TurnResult
from bot.service.worker import Worker
from bot.store.erasure import erase_rows
from bot.store.schema import SIMULATOR, turns

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Endpoint:
    name: str
    summary: str
    request: type[BaseModel]
    response: type[BaseModel]
    handler: Callable[[Worker, Any], Awaitable[Json | TurnResult]]
    problems: Mapping[int, str] = field(default_factory=dict)  # besides those that all can have


async def _ask(worker: Worker, body: models.Question) -> Json:
    intake, engine = worker.intake, worker.reloader.current.require_engine()
    lane, ask = (Flow.name, secrets.token_hex(8)), partial(engine.ask, body.text)
    return (await intake.queue.run(lane, ask, is_urgent=intake.jumps_queue(body.text))).as_json()


async def _message(worker: Worker, body: models.Message) -> TurnResult:
    return await worker.intake.answer_now(
        Message(body.id, _address(body), body.text, id_may_repeat=True)
    )


async def _feedback(worker: Worker, body: models.Feedback) -> TurnResult:
    address = _address(body)
    sender = worker.crypto.pseudonym(address.medium, address.sender)
    answers = select(turns.c.entry_id, turns.c.key).where(turns.c.entry_id.is_not(None))
    newest = answers.filter_by(sender=sender, message_id=body.id).order_by(turns.c.id.desc())

    def action_for_answer() -> str:
        with worker.database.read() as connection:
            if found := connection.execute(newest.limit(1)).first():
                return feedback_action(found.entry_id, found.key, body.helpful)
        raise Refused(404, "No FAQ answer was sent for that id and sender.")

    action = await worker.intake.queue.run((address.channel, sender), action_for_answer)
    return await worker.intake.answer_now(Message(action, address, action, "button"))


async def _erase(worker: Worker, body: models.Erasure) -> Json:
    address = _address(body)
    sender = worker.crypto.pseudonym(address.medium, address.sender)

    def erase() -> int:
        with worker.database.write() as connection:
            count = erase_rows(worker.database, connection, [sender])
        worker.redis_cache.forget_session(sender)
        return count

    count = await worker.intake.queue.run((address.channel, sender), erase)
    return models.Erased(erased=count).model_dump()


def _address(body: models.Message | models.Feedback | models.Erasure) -> Address:
    if body.simulation:  # another medium, so it never touches the real sender's session
        return Address(SIMULATOR, "local", f"flow {body.sender}")
    return Address(Flow.name, "api", body.sender)


def turn_json(result: TurnResult) -> Json:
    return models.Turn(
        reply=result.reply.text if result.reply else "",
        decision=result.decision,
        urgent=list(result.urgent),
        language=result.language,
        entry=result.entry_id,
        options=[models.Option(text=str(number), label=label) for number, label in result.options],
        has_more=bool(result.reply and result.reply.has_more),
        handover=result.handler,
    ).model_dump()


ENDPOINTS = (
    Endpoint("ask", "Rank the FAQ. Nothing is stored", models.Question, models.Verdict, _ask),
    Endpoint("messages", "One turn of a conversation", models.Message, models.Turn, _message),
    Endpoint(
        "feedback",
        "Whether an answer helped",
        models.Feedback,
        models.Turn,
        _feedback,
        {404: "No FAQ answer was sent for that id and sender"},
    ),
    Endpoint("erase", "Delete a sender's messages", models.Erasure, models.Erased, _erase),
)
