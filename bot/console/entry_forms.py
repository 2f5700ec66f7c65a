"""One language's text of an entry, as typed in a form, and how it would look as an SMS."""

from dataclasses import replace

from adapters.layout import fit
from adapters.reply import Option, Outgoing, Reply
from bot.console.editing import BoxError
from bot.console.request_context import Fields, RequestContext
from bot.content.consistency import SameQuestion, refuse_same_questions
from bot.content.contents import Change
from core.faq.entry import Entry
from core.faq.rules import MAX_LENGTH, text_faults, tidied
from core.text import gsm

_LINES = ("question", "answer", "topic", "source", "reviewed")
_LISTS = ("alternates", "not_for")
_SOUND = Entry("sound", "A question?", "An answer.")
_LOOKS_ALIKE = 0.4
_MOST_MESSAGES = 5


def as_typed(text: Entry, form: Fields) -> Entry:
    """What the form has no box for stays as it is."""
    values = {name: form[name] for name in _LINES if name in form}
    lists = {name: tuple(form[name].splitlines()) for name in _LISTS if name in form}
    typed = replace(text, **values, **lists)  # type: ignore[arg-type]
    return replace(typed, alternates=(*typed.alternates, *form["more"].splitlines()))


def checked_text(text: Entry) -> Entry:
    """Tidied. Raises BoxError for the first box that is at fault."""
    text, tried = tidied(text), _SOUND
    for name in (*_LINES, *_LISTS):
        tried = replace(tried, **{name: getattr(text, name)})
        if faults := text_faults(tried):
            raise BoxError(name, f"This cannot be saved: {'; '.join(faults)}.")
    return text


def check_question(ctx: RequestContext, change: Change) -> None:
    try:
        refuse_same_questions(ctx.content.contents, [change])
    except SameQuestion as error:
        raise BoxError("question", str(error)) from None


def preview(ctx: RequestContext, text: Entry) -> dict[str, object]:
    snapshot = ctx.worker.reloader.current
    question = text.question[: MAX_LENGTH["question"]].strip()
    answer = text.answer[: MAX_LENGTH["answer"]].strip()
    more = Option(snapshot.texts.in_language(text.language).say("more"), "")
    reply = Reply(answer, heading=question, more=more) if answer else None
    messages: list[Outgoing] = []
    while reply and len(messages) < _MOST_MESSAGES:
        fitted = fit(reply, "sms", ctx.settings.sms_segments)
        messages.append(fitted.outgoing)
        reply = fitted.rest
    near = snapshot.engine.similar(question, 4) if question and snapshot.engine else ()
    return {
        "messages": messages,
        "is_cut": reply is not None,
        "costly": gsm.forcing_ucs2(gsm.plain(f"{question}\n{answer}")),
        "alike": [m for m in near if m.entry.id != text.id and m.confidence >= _LOOKS_ALIKE],
    }
