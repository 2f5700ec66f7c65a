"""One message with all that is known about it, and the ways to make an outcome of it."""

from dataclasses import replace
from typing import Any

from adapters.message import Message
from adapters.reply import Reply
from bot.conversation.context import Context, Decision, Outcome, Silence
from bot.conversation.interpretation import interpret
from bot.conversation.limits import BILLED_MEDIA
from bot.conversation.replies import ReplyBuilder
from bot.conversation.session import Session


class CurrentTurn:
    def __init__(self, message: Message, session: Session, context: Context) -> None:
        self.message, self.context, self.was = message, context, session.dialog
        self.is_billed = message.address.medium in BILLED_MEDIA
        settings, now = context.settings, context.now
        self.handler = session.handler(now, settings.counsellor_minutes * 60)
        handover = session.handover
        self.expects_person = bool(handover and handover.expects_person(now, context.is_staffed))
        is_attended = self.handler in ("crisis", "counsellor")
        self.interpretation = interpret(message, session, context, is_attended=is_attended)
        self.say = ReplyBuilder(context, message.address.medium, self.interpretation.language)

        language, verdict = self.interpretation.language, self.interpretation.verdict
        is_shown = verdict.is_served or bool(verdict.urgent) if verdict else False
        is_theirs = is_shown or (not verdict and language != context.snapshot.texts.language)
        until = now + settings.session_minutes * 60
        self.session = replace(
            session,
            dialog=replace(self.was, until=until, erasing=False, album=message.album),
            language=language if is_theirs else session.language,
        )

    @property
    def action(self) -> str | None:
        """What a button or a pick from the open list stands for."""
        command, options = self.interpretation.command, self.was.options
        if self.message.kind == "button":
            return self.message.text
        if command in (0, "none"):
            return self.was.decline or None
        if command == "yes" and len(options) == 1 and (self.was.decline or self.was.is_offer):
            return options[0]
        if isinstance(command, int) and 1 <= command <= len(options):
            return options[command - 1]
        return None

    @property
    def asks_for_more(self) -> bool:
        more = self.was.rest and self.was.rest.more
        return self.interpretation.command == "more" or bool(more and more.action == self.action)

    def outcome(self, decision: Decision, reply: Reply | None, **dialog: Any) -> Outcome:
        session = replace(self.session, dialog=replace(self.session.dialog, **dialog))
        return Outcome(decision, reply, session)

    def says(self, decision: Decision, text: str = "") -> Outcome:
        return self.outcome(decision, self.say.plain(text or decision))

    def silent(self, decision: Decision, why: Silence) -> Outcome:
        return Outcome(decision, None, self.session, silence=why)

    def moved_on(self, decision: Decision, reply: Reply, **dialog: Any) -> Outcome:
        """A new subject: MORE, follow-ups and complaints no longer mean the last one."""
        cleared = {"rest": None, "previous": None, "asked_in": "", "runners_up": ()}
        return self.outcome(decision, reply, **cleared | dialog)
