"""Requests and responses. These validate the calls and make the OpenAPI document."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from bot.conversation.session import Handler
from core.verdict import Decision

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Text = Annotated[str, Field(max_length=20_000)]
Sender = Annotated[Name, Field(description="The same for all of one person's messages")]
Simulation = Annotated[bool, Field(description="A trial, which is not counted and alerts nobody")]


class Request(BaseModel):
    """Unknown fields are refused: a misspelt `simulation` would raise a real alert."""

    model_config = ConfigDict(strict=True, extra="forbid")


class Question(Request):
    text: Text


class Message(Request):
    id: Annotated[Name, Field(description="A repeat with the same text gets the same reply")]
    sender: Sender
    text: Text
    simulation: Simulation = False


class Feedback(Request):
    id: Annotated[Name, Field(description="Of the message that was answered")]
    sender: Sender
    helpful: bool
    simulation: Simulation = False


class Erasure(Request):
    sender: Sender
    simulation: Simulation = False


class Match(BaseModel):
    id: str
    question: str
    answer: str
    confidence: float = Field(description="The probability that the entry answers the text")


class Verdict(BaseModel):
    text: str
    normalized: str
    language: str
    decision: Decision
    urgent: list[str]
    possibly_urgent: list[str] = Field(description="Categories that are not sure enough to alarm")
    menu_size: int = Field(description="How many of the matches a menu shows; 0 with no menu")
    matches: list[Match] = Field(description="The best five, whatever the decision")
    second: str | None = Field(description="The entry for a second question in the text")


class Option(BaseModel):
    text: str = Field(description="What to send to pick it")
    label: str


class Turn(BaseModel):
    reply: str = Field(description="To send as it is. Empty when nothing should be sent")
    decision: str
    urgent: list[str]
    language: str
    entry: str | None = Field(description="The id of the FAQ entry in the reply")
    options: list[Option] = Field(description="Those that the reply lists")
    has_more: bool = Field(description="The reply was cut short, and MORE continues it")
    handover: Handler = Field(description="Who has the sender now")


class Erased(BaseModel):
    erased: int = Field(description="How many messages were deleted")


class Error(BaseModel):
    error: str = Field(description="The cause")
