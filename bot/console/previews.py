"""How a text would look as an SMS, and what it would cost."""

from adapters.layout import fit
from adapters.reply import Option, Outgoing, Reply
from bot.console.request_context import RequestContext
from core.content.fields import described
from core.faq.entry import EntryText
from core.text import gsm

_MAX_LENGTHS = {name: info.max_length for name, info in described(EntryText).items()}
_LOOKS_ALIKE = 0.4
_MOST_MESSAGES = 5


def preview(
    ctx: RequestContext, text: EntryText, entry_id: str, language: str
) -> dict[str, object]:
    snapshot = ctx.worker.reloader.current
    question = text.question[: _MAX_LENGTHS["question"]].strip()
    answer = text.answer[: _MAX_LENGTHS["answer"]].strip()
    more = Option(snapshot.texts.in_language(language).say("more"), "")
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
        "alike": [m for m in near if m.entry.id != entry_id and m.confidence >= _LOOKS_ALIKE],
    }


def sms_cost(typed: str) -> dict[str, object]:
    text = gsm.plain(typed[: _MAX_LENGTHS["answer"]].strip())
    return {"text": text, "segments": gsm.segments(text), "costly": gsm.forcing_ucs2(text)}
