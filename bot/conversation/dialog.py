"""One turn of conversation: what always works, then who has the sender."""

from dataclasses import replace

from adapters.message import Message
from bot.conversation import answering, crisis_and_handover
from bot.conversation.context import Context, Filing, Outcome
from bot.conversation.limits import after_erasure, within_limits
from bot.conversation.replies import shared_code_line
from bot.conversation.session import HELD_SECONDS, LATE_SECONDS, Dialog, Session
from bot.conversation.turn import CurrentTurn

_WITHOUT_NOTICE = ("help", "stop", "group", "erased", "limited")
_WITHOUT_FOOTER = ("stop", "group", "erased", "limited")
_NEED_NO_REPLY = ("read", "more", "reaction")
_THANKS = ("thanks", "acknowledged")


def converse(message: Message, session: Session, context: Context) -> Outcome:
    """The reply and the new session. It reads no clock and touches no store."""
    turn = CurrentTurn(message, session.at(context.now), context)
    outcome = _outcome(turn)
    if outcome.decision != "reaction":
        outcome = replace(outcome, verdict=turn.interpretation.verdict)
    outcome = _filed(turn, outcome)
    if message.silent:
        outcome = outcome.silenced("provider")
    elif outcome.session.opted_out and session.opted_out and outcome.decision != "urgent":
        outcome = outcome.silenced("opted_out")
    outcome = within_limits(_with_footer(turn, outcome), message.address.medium, context, turn.say)
    if outcome.reply and not session.introduced and outcome.decision not in _WITHOUT_NOTICE:
        outcome = replace(outcome, reply=replace(outcome.reply, notice=turn.say.text("notice")))
    verdict = outcome.verdict
    language = verdict.language if verdict else turn.interpretation.language
    handler = crisis_and_handover.handler_after(turn, outcome)
    return replace(outcome, language=language, handler=handler, call=turn.interpretation.call)


def latest_input(message: Message, session: Session) -> tuple[Message, Session]:
    """USSD repeats all of a session's inputs, joined by *, which people can also type."""
    if message.address.medium != "ussd":
        return message, session
    ussd_session = message.address.route.get("session", "")
    seen_session, seen = session.ussd_seen
    if seen_session != ussd_session or not seen:
        text = message.text
    elif len(message.text) > seen:
        text = message.text[seen + 1 :]
    else:  # the gateway has a "back" key of its own, which shortens the inputs
        text = message.text.rpartition("*")[2]
    seen_now = (ussd_session, len(message.text))
    return replace(message, text=text), replace(session, ussd_seen=seen_now)


def _outcome(turn: CurrentTurn) -> Outcome:
    message, command, verdict = (
        turn.message,
        turn.interpretation.command,
        turn.interpretation.verdict,
    )
    if message.kind == "group":
        return turn.says("group")
    if message.kind == "notice":
        return turn.silent("notice", "notice")
    if verdict and verdict.urgent:
        return crisis_and_handover.emergency(turn, verdict)
    if command == "stop":
        return _stop(turn)
    if turn.session.opted_out and command in ("start", "yes"):
        return _opt_in(turn)
    if erasing := _erasing(turn):
        return erasing
    if turn.session.opted_out:
        return turn.silent("opted_out", "opted_out")
    if command == "reaction":
        return turn.silent("reaction", "reaction")
    if message.kind == "unreadable" and message.album and message.album == turn.was.album:
        return turn.silent("unreadable", "album")
    if command == "help" and turn.session.crisis:  # more likely a plea than a keyword
        return crisis_and_handover.in_crisis(turn)
    if command == "help":
        return turn.moved_on("help", turn.say.help())
    if turn.session.held and command in (1, "read"):
        outcome = turn.moved_on("read", turn.say.from_operator(turn.session.held))
        return replace(outcome, effect="mark_held_read")
    if turn.session.held and command == "start" and message.address.medium == "ussd":
        return turn.says("start", "reply_waiting")
    if turn.was.rest and turn.asks_for_more:
        return turn.outcome("more", turn.was.rest, rest=None)
    match turn.handler:
        case "counsellor":
            return crisis_and_handover.with_counsellor(turn)
        case "crisis":
            return crisis_and_handover.in_crisis(turn)
        case "waiting" if turn.expects_person:
            return crisis_and_handover.waiting(turn)
    return answering.respond(turn)


def _stop(turn: CurrentTurn) -> Outcome:
    if turn.message.address.medium == "ussd":  # it never sends unasked
        return turn.outcome("thanks", turn.say.plain("goodbye", closes=True))
    by_provider = turn.message.provider_confirms_stop
    session = replace(
        turn.session, opted_out=True, stopped_at_provider=by_provider, dialog=Dialog()
    )
    reply, verdict = turn.say.stopped(), turn.interpretation.verdict
    doubts = [name for name in verdict.possibly_urgent if name != "abuse"] if verdict else []
    # Not after abuse, where the danger may be the person who reads the phone.
    if session.crisis and session.crisis.category == "self-harm":
        reply = reply.closed_by(turn.say.way_to_help(session.crisis))
    elif doubts:
        reply = reply.closed_by(turn.say.maybe_urgent(doubts))
    outcome = Outcome("stop", reply, session, effect="cancel_replies")
    return outcome.silenced("provider") if by_provider else outcome


def _opt_in(turn: CurrentTurn) -> Outcome:
    session = replace(turn.session, opted_out=False, stopped_at_provider=False)
    say = turn.say.support(session.crisis) if session.crisis else turn.say.plain("started")
    outcome = Outcome("start", say, session)
    is_confirmed = turn.message.provider_confirms_start and turn.session.stopped_at_provider
    return outcome.silenced("provider") if is_confirmed else outcome


def _erasing(turn: CurrentTurn) -> Outcome | None:
    command = turn.interpretation.command
    if command == "confirm" and turn.was.erasing:
        session = after_erasure(turn.session, turn.context.settings.sender_limit)
        return Outcome("erased", turn.say.plain("erased", closes=True), session, effect="erase")
    if command == "erase" or (command == "yes" and turn.was.erasing):
        return turn.outcome("erase", turn.say.plain("confirm_erase"), erasing=True)
    return turn.says("kept") if command == "keep" else None


def _filed(turn: CurrentTurn, outcome: Outcome) -> Outcome:
    """In the inbox for its own reason, or because it follows on from what is there."""
    if outcome.decision in ("erased", "group", "notice"):
        return outcome
    filing, verdict = outcome.inbox, outcome.verdict
    needs_look = verdict and (verdict.possibly_urgent or not verdict.is_screened)
    if needs_look and (filing is None or filing.reason == "miss"):
        filing = Filing("check")
    if turn.handler == "bot":
        return replace(outcome, inbox=filing)
    # It cannot wait as "needs a look" in a conversation that is listed higher, or is taken.
    # Not a medical doubt, which too many ordinary questions raise.
    if verdict and set(verdict.possibly_urgent) & set(crisis_and_handover.CRISIS_CATEGORIES):
        return replace(outcome, inbox=Filing("urgent", reopens=True))
    handover = turn.session.handover
    is_open = handover is not None and handover.is_open
    is_thanks = (
        is_open and handover and handover.replied_at and turn.interpretation.command in _THANKS
    )
    awaits_reply = not is_thanks and outcome.decision not in _NEED_NO_REPLY
    if not (is_open or awaits_reply):
        return outcome
    if filing is None or filing.reason != "urgent":
        is_cause = not turn.session.crisis and filing is not None and filing.reason == "person"
        filing = Filing("urgent" if turn.session.crisis else "person", is_cause, awaits_reply)
    return replace(outcome, inbox=replace(filing, reopens=True))


def _with_footer(turn: CurrentTurn, outcome: Outcome) -> Outcome:
    """The lines that must reach the sender, whatever else the reply says."""
    say, reply, verdict = turn.say, outcome.reply, outcome.verdict
    is_unread = bool(outcome.session.held) and outcome.decision != "read"
    is_fresh = turn.context.now - (turn.session.held_until - HELD_SECONDS) <= LATE_SECONDS
    may_hear = outcome.decision not in (*_WITHOUT_FOOTER, "urgent") and not turn.session.opted_out
    if is_unread and is_fresh and may_hear and turn.message.address.medium == "api":
        # With no callback, the next response is the only way to them.
        words = say.from_operator(outcome.session.held)
        reply = replace(reply.closed_by(words.body), whole=True) if reply else words
        outcome, is_unread = replace(outcome, silence=None, effect="mark_held_read"), False
    if reply is None and is_unread and outcome.silence in ("counsellor", "acknowledged"):
        return replace(outcome, reply=say.plain("reply_waiting"), silence=None)
    if reply is None or outcome.decision in _WITHOUT_FOOTER:
        return outcome
    footer = [reply.footer]
    if verdict and verdict.possibly_urgent and not turn.session.crisis:
        footer.append(say.maybe_urgent(verdict.possibly_urgent))
    if turn.session.crisis and outcome.decision in ("erase", "kept"):
        footer.append(say.way_to_help(turn.session.crisis))
    if turn.interpretation.also_stop:
        footer.append(say.text("how_to_stop"))
    if is_unread and reply.body != say.text("reply_waiting"):
        footer.append(say.text("also_waiting"))
        reply = replace(reply, related=())  # its 1 would be taken for READ
    footer.append(shared_code_line(say.texts, turn.context.settings, turn.message.address.channel))
    return replace(outcome, reply=replace(reply, footer="\n".join(filter(None, footer))))
