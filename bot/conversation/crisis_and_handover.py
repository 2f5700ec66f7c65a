"""Replies to someone who is in danger, is waiting for a person, or is with one."""

from dataclasses import replace

from bot.conversation import answering
from bot.conversation.context import Filing, Outcome
from bot.conversation.limits import take_safety_allowance
from bot.conversation.session import CRISIS_SECONDS, Crisis, Dialog, Handler
from bot.conversation.turn import CurrentTurn
from core.verdict import Verdict

CRISIS_CATEGORIES = ("self-harm", "abuse")
_MAY_HAVE_AN_ANSWER = {"exposure", "medical"}
_ACKNOWLEDGE_SECONDS = 15 * 60
_SURE_IN_A_CRISIS = 0.85


def emergency(turn: CurrentTurn, verdict: Verdict) -> Outcome:
    context, say = turn.context, turn.say
    due, session = take_safety_allowance(turn.session, verdict.urgent, context.now)
    known = [session.crisis.category] if session.crisis else []
    if set(verdict.urgent) & set(CRISIS_CATEGORIES):
        category = next(name for name in CRISIS_CATEGORIES if name in (*verdict.urgent, *known))
        session = replace(session, crisis=Crisis(category, context.now + CRISIS_SECONDS))
    texts = [text for text in verdict.safety if text.category in due]
    is_brief = context.is_over_safety_cap and turn.is_billed
    reply = say.safety(texts, brief=is_brief) if texts else say.safety_reminder(verdict.urgent)
    dialog = Dialog(until=session.dialog.until, keeps_language=session.dialog.keeps_language)
    is_free = not (session.crisis or session.opted_out or turn.handler == "counsellor")
    is_sure = verdict.match_decision == "answer" and set(verdict.urgent) <= _MAY_HAVE_AN_ANSWER
    if is_sure and is_free and not is_brief:
        reply = say.offering(reply, verdict.matches[0].entry)
    subject = _treatment(turn, verdict) or (verdict.matches[0].entry.id if is_sure else None)
    dialog = replace(dialog, previous=subject)
    if session.opted_out:  # or they would not know why their next text gets no reply
        reply = reply.closed_by(say.text("stopped"))
    elif turn.interpretation.command == "stop":  # an opt-out would also keep a counsellor from them
        reply = reply.closed_by(say.text("how_to_stop"))
    outcome = Outcome("urgent", reply, replace(session, dialog=dialog), inbox=Filing("urgent"))
    if session.opted_out and not texts:
        return outcome.silenced("opted_out")
    return replace(outcome, alert="safety_cap" if is_brief else None)


def _treatment(turn: CurrentTurn, verdict: Verdict) -> str | None:
    """The entry on what an exposure's safety text says to ask for, which "it" will then mean."""
    actions = [text.action for text in verdict.safety if text.category == "exposure"]
    engine = turn.context.snapshot.engine
    if not (engine and turn.context.engine_use == "ask" and verdict.is_served and actions):
        return None
    nearest = engine.similar(actions[0], 1)
    return nearest[0].entry.id if nearest else None


def with_counsellor(turn: CurrentTurn) -> Outcome:
    if turn.message.address.medium == "ussd":  # a screen cannot be left blank
        return turn.outcome("counsellor", turn.say.referral("waiting"))
    return turn.silent("counsellor", "counsellor")


def in_crisis(turn: CurrentTurn) -> Outcome:
    """Only a clear, practical question is matched to an entry, and every reply points to help."""
    crisis, interpreted = turn.session.crisis, turn.interpretation
    verdict = interpreted.verdict
    assert crisis
    outcome = None
    if (turn.action or "").startswith("entry:"):
        outcome = answering.respond(turn)
    elif interpreted.command == "person":
        outcome = replace(answering.person(turn), reply=turn.say.referral("person"))
    elif verdict and interpreted.command is None and interpreted.is_practical and _is_sure(verdict):
        outcome = answering.question(turn, verdict)
    if outcome and outcome.reply and outcome.decision in ("answer", "picked", "person"):
        reply = replace(outcome.reply, related=(), feedback=())
        return replace(outcome, reply=reply.closed_by(turn.say.way_to_help(crisis)))
    reply = turn.say.support(crisis)
    if interpreted.command == "help":
        reply = reply.closed_by(turn.say.text("how_to_stop"))
    outcome = turn.outcome("support", reply, options=(), decline="")
    session = replace(outcome.session, crisis=replace(crisis, replies=crisis.replies + 1))
    if interpreted.command == "name" and interpreted.language in turn.context.snapshot.texts.served:
        session = replace(session, language=interpreted.language)
    return replace(outcome, session=session)


def _is_sure(verdict: Verdict) -> bool:
    is_answer = verdict.decision == "answer" and not verdict.possibly_urgent
    return is_answer and verdict.matches[0].confidence >= _SURE_IN_A_CRISIS


def waiting(turn: CurrentTurn) -> Outcome:
    """What the bot is sure of is still done. The rest is for the person who will read it."""
    command, verdict, handover = (
        turn.interpretation.command,
        turn.interpretation.verdict,
        turn.session.handover,
    )
    assert handover
    is_plain = command in ("person", "menu", "language", "name", "thanks")
    if is_plain or turn.action is not None:
        return answering.respond(turn)
    if verdict and command is None:
        # After an alarm they have asked for nobody, and may just have more questions.
        may_choose = handover.reason == "urgent" and not handover.replied_at
        is_menu = verdict.decision == "menu" and may_choose and turn.interpretation.questions
        if is_menu or (verdict.decision == "answer" and not turn.interpretation.is_story):
            return answering.question(turn, verdict)
    if command in ("wrong", "confused") and turn.was.asked_in:
        return answering.respond(turn)
    now = turn.context.now
    is_told = 0 <= now - turn.session.acknowledged_at < _ACKNOWLEDGE_SECONDS
    must_reply = turn.message.address.medium == "ussd" or (verdict and verdict.possibly_urgent)
    if is_told and not must_reply:
        return turn.silent("waiting", "acknowledged")
    outcome = turn.outcome("waiting", turn.say.referral("waiting"))
    return replace(outcome, session=replace(outcome.session, acknowledged_at=now))


def handler_after(turn: CurrentTurn, outcome: Outcome) -> Handler:
    if outcome.effect == "erase":
        return "bot"
    if turn.handler == "counsellor":
        return "counsellor"
    if outcome.session.crisis:
        return "crisis"
    is_queued = outcome.inbox is not None and outcome.inbox.reason in ("urgent", "person")
    return "waiting" if is_queued else "bot"
