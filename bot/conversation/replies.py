"""Composing each kind of reply from the texts, the FAQ and the local numbers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from babel.dates import format_date
from babel.localedata import exists

from adapters.message import Medium
from adapters.reply import Option, Reply
from bot.conversation.catalogue import tag
from bot.conversation.context import Context
from bot.conversation.opening_hours import OpeningHours
from bot.conversation.session import Crisis
from bot.conversation.texts import Texts
from bot.settings import Settings
from core.faq.entry import Entry, EntryText
from core.verdict import SafetyText

_BROWSE_LENGTH = 45  # the rest of a list waits in the session, which must stay small
_SUPPORT_TEXTS = 3
_NUMBERS_FOR_CATEGORY = {
    "self-harm": ("crisis_number", "child_number"),
    "abuse": ("abuse_number", "child_number"),
}


def feedback_action(entry_id: str, turn_key: str, helpful: bool) -> str:
    return f"{'helpful' if helpful else 'unhelpful'}:{tag(entry_id)}:{turn_key}"


def shared_code_line(texts: Texts, settings: Settings, channel: str) -> str:
    """On a shared short code, a text without the keyword never reaches the helpline."""
    keyword = settings.africastalking_keyword if channel == "africastalking" else None
    return texts.say("shared_code", keyword=keyword) if keyword else ""


def closed_line(texts: Texts, settings: Settings, hours: OpeningHours | None, now: float) -> str:
    """Follows a promise that a person will read the message. Empty while the desk is open."""
    if not hours or not (opening := hours.next_opening(now, settings.timezone)):
        return ""
    days = (opening.date() - datetime.fromtimestamp(now, settings.timezone).date()).days
    locale = texts.language if exists(texts.language) else "en"
    day = format_date(opening, "EEEE" if days < 7 else "EEEE d MMMM", locale)
    return texts.say("closed" if days else "closed_today", day=day, time=f"{opening:%H:%M}")


def busy_reply(texts: Texts, settings: Settings) -> Reply:
    """For a text that can be neither answered now nor kept. The number is never cut off."""
    number = settings.emergency_number
    line = texts.say("emergency_number", number=number) if number else ""
    return Reply(texts.say("busy"), footer=line, closes=True)


class ReplyBuilder:
    """An option's action is "verb:subject:turn", so that a button means the same for ever."""

    def __init__(self, context: Context, medium: Medium, language: str) -> None:
        self._snapshot, self._settings = context.snapshot, context.settings
        self._all_texts, self._language = context.snapshot.texts, language
        self.texts = self._all_texts.in_language(language)
        self.text = self.texts.say
        self._turn, self._context = context.turn_key, context
        label = {"telegram": "more_button", "ussd": "more_ussd"}.get(medium, "more")
        self._more = Option(self.text(label), f"more::{self._turn}")

    def plain(self, name: str, *, closes: bool = False) -> Reply:
        return Reply(self.text(name), more=self._more, closes=closes)

    def from_operator(self, texts: Sequence[str]) -> Reply:
        return Reply("\n\n".join(texts), more=self._more, whole=True)

    def answer(self, entry: Entry, *, asked: bool, second: Entry | None = None) -> Reply:
        """`asked` is for a typed question, whose sender can say whether the answer helped."""
        feedback = tuple(
            Option(self.text(text), feedback_action(entry.id, self._turn, text == "helpful"))
            for text in ("helpful", "not_helpful")
        )
        language, shown = entry.sent(self._language, self._all_texts.language)
        engine = self._snapshot.engine
        related = engine.related(entry.id, self._language) if engine else ()
        reply = Reply(
            shown.answer,
            heading=shown.question,
            related=tuple(map(self._option, related)),
            related_intro=self.text("related"),
            feedback=feedback if asked else (),
            more=self._more,
        )
        if language != self._language:
            reply = reply.closed_by(self.text("untranslated", language=self._name(self._language)))
        return self.offering(reply, second, "also_asked") if second else reply

    def offering(self, reply: Reply, entry: Entry, name: str = "may_help") -> Reply:
        option = self._option(entry)
        offer = Option(self.text(name, question=option.label), option.action)
        return replace(reply, offer=offer, related=())

    def unsure(self, entries: Sequence[Entry]) -> Reply:
        return self._choice("unsure", entries, self._turn)

    def next_best(self, entries: Sequence[Entry], asked_in: str) -> Reply:
        return self._choice("wrong", entries, asked_in)

    def _choice(self, name: str, entries: Sequence[Entry], asked_in: str) -> Reply:
        return Reply(
            self.text(name),
            menu=tuple(self._option(entry, asked_in) for entry in entries),
            decline=Option(self.text("none_of_these"), f"decline::{asked_in}"),
            more=self._more,
        )

    def _option(self, entry: Entry, turn_key: str = "") -> Option:
        return Option(self._translated(entry).question, f"entry:{tag(entry.id)}:{turn_key}")

    def _translated(self, entry: Entry) -> EntryText:
        return entry.sent(self._language, self._all_texts.language)[1]

    def languages(self) -> Reply:
        options = [Option(self._name(code), f"language:{code}:") for code in self._all_texts.served]
        return Reply(self.text("languages"), menu=tuple(options), pages=True, more=self._more)

    def language_chosen(self, language: str) -> Reply:
        say = self._all_texts.in_language(language).say
        return Reply(say("language_chosen", language=self._name(language)), more=self._more)

    def unserved(self) -> Reply:
        served = ", ".join(map(self._name, self._all_texts.served))
        return Reply(self._referral("unserved", languages=served), more=self._more)

    def _name(self, language: str) -> str:
        return self._all_texts.in_language(language).name

    def topics(self, start: int = 0) -> Reply:
        topics = self._snapshot.catalogue.topics
        if len(topics) == 1:
            return self.topic(next(iter(topics)), 0)
        options = [
            Option(self._topic_name(entries), f"topic:{key}:0")
            for key, entries in list(topics.items())[start : start + _BROWSE_LENGTH + 1]
        ]
        return self._pages(self.text("topics"), options, f"topics::{start + _BROWSE_LENGTH}")

    def topic(self, key: str, start: int) -> Reply:
        topics = self._snapshot.catalogue.topics
        options = [self._option(entry) for entry in topics[key][start : start + _BROWSE_LENGTH + 1]]
        name = self._topic_name(topics[key])
        intro = self.text("topic", topic=name) if len(topics) > 1 else self.text("questions")
        return self._pages(intro, options, f"topic:{key}:{start + _BROWSE_LENGTH}")

    def _topic_name(self, entries: Sequence[Entry]) -> str:
        return self._translated(entries[0]).topic or entries[0].topic or self.text("other_topic")

    def _pages(self, intro: str, options: list[Option], onward: str) -> Reply:
        if len(options) > _BROWSE_LENGTH:
            options[_BROWSE_LENGTH:] = [Option(self.text("further_questions"), onward)]
        return Reply(intro, menu=tuple(options), pages=True, more=self._more)

    def referral(self, name: str) -> Reply:
        """A text that sends the person on to someone."""
        return Reply(self._referral(name), more=self._more)

    def _referral(self, name: str, **values: object) -> str:
        is_staffed = self._context.is_staffed
        text = self._promise(name, **values) if is_staffed else self.text(name, **values)
        return " ".join([text, *self._numbers("helpline_number")])

    def _promise(self, name: str, **values: object) -> str:
        closed = closed_line(self.texts, self._settings, self._context.hours, self._context.now)
        return f"{self.text(f'{name}_staffed', **values)} {closed}".strip()

    def help(self) -> Reply:
        emergency = "".join(f" {line}" for line in self._numbers("emergency_number"))
        person, days = self._referral("help_person"), self._settings.retention_days
        parts = [self.text("help", emergency=emergency, person=person, days=days)]
        if len(self._all_texts.served) > 1:
            parts.append(self.text("help_language"))
        return Reply(" ".join([*parts, self.text("shared_phone")]), more=self._more)

    def stopped(self) -> Reply:
        """Whole, since MORE would get no reply."""
        return Reply(f"{self.text('stopped')} {self.text('shared_phone')}", whole=True)

    def confused(self) -> Reply:
        return Reply(self.text("confused", person=self._referral("help_person")), more=self._more)

    def safety(self, texts: Sequence[SafetyText], *, brief: bool) -> Reply:
        """Every category's action comes before any advice."""
        lines = [
            *(text.action for text in texts),
            *self._safety_numbers([text.category for text in texts]),
            *(text.advice for text in texts if not brief),
        ]
        body = "\n".join(filter(None, dict.fromkeys(lines)))
        return Reply(body, whole=True, is_safety=True, more=self._more)

    def maybe_urgent(self, names: Sequence[str]) -> str:
        name = next((name for name in _NUMBERS_FOR_CATEGORY if name in names), "urgent")
        line = self.text(f"maybe_{name.replace('-', '_')}")
        return " ".join([line, *self._safety_numbers([name])[:1]])

    def way_to_help(self, crisis: Crisis) -> str:
        line = self.text(f"support_{crisis.category.replace('-', '_')}")
        return " ".join([line, *self._safety_numbers([crisis.category])])

    def support(self, crisis: Crisis) -> Reply:
        """Whole, since nobody in a crisis should have to ask for the rest."""
        parts = [self.text(f"support_{crisis.replies % _SUPPORT_TEXTS + 1}")]
        parts.append(self.way_to_help(crisis))
        if self._context.is_staffed:
            parts.append(self._promise("support"))
        if crisis.category == "abuse":
            parts.append(self.text("shared_phone"))
        return Reply(" ".join(parts), whole=True, more=self._more)

    def safety_reminder(self, names: Sequence[str]) -> Reply:
        lines = [self.text("urgent_again"), *self._safety_numbers(names)]
        return Reply("\n".join(lines), more=self._more)

    def _safety_numbers(self, names: Sequence[str]) -> list[str]:
        special = [number for name in names for number in _NUMBERS_FOR_CATEGORY.get(name, ())]
        return self._numbers(*special, "emergency_number")

    def _numbers(self, *settings: str) -> list[str]:
        numbers = {name: getattr(self._settings, name) for name in settings}
        lines = [self.text(name, number=number) for name, number in numbers.items() if number]
        return [line if line.endswith(".") else f"{line}." for line in lines]
