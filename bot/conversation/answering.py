"""The bot's ordinary part: answers, menus, feedback and small talk."""

from dataclasses import replace

from bot.conversation.catalogue import tag
from bot.conversation.context import Filing, Outcome, Vote
from bot.conversation.interpretation import MAX_QUESTION_LENGTH
from bot.conversation.turn import CurrentTurn
from core.verdict import Verdict

_RUNNERS_UP = 3
_LONGEST_ACTION = 200  # ours are shorter, and int() refuses thousands of digits


def respond(turn: CurrentTurn) -> Outcome:
    command, verdict = turn.interpretation.command, turn.interpretation.verdict
    if (action := turn.action) is not None:
        return act(turn, action)
    if isinstance(command, int):
        return turn.says("no_list", "not_in_list" if turn.was.options else "no_list")
    if command is not None:
        return _command(turn, command)
    return question(turn, verdict) if verdict else turn.says("unreadable")


def question(turn: CurrentTurn, verdict: Verdict) -> Outcome:
    say, key = turn.say, turn.context.turn_key
    if len(turn.message.text) > MAX_QUESTION_LENGTH:
        return _missed(turn.says("unreadable", "too_long"))
    if not verdict.is_served:
        return replace(turn.moved_on("none", say.unserved()), inbox=Filing("check"))
    if verdict.decision == "none":
        return _missed(turn.moved_on("none", say.referral("unknown")))
    if verdict.decision == "menu":
        reply = say.unsure(verdict.menu)
        outcome = turn.moved_on("menu", reply, asked_in=key)
    else:
        entry, *others = (match.entry for match in verdict.matches)
        reply = say.answer(entry, asked=True, second=verdict.second)
        next_best = tuple(other.id for other in others[:_RUNNERS_UP])
        outcome = turn.moved_on(
            "answer", reply, previous=entry.id, asked_in=key, runners_up=next_best
        )
        outcome = replace(outcome, entry_id=entry.id)
    if turn.interpretation.questions > 1 + bool(verdict.second):
        outcome = replace(outcome, reply=reply.closed_by(say.text("other_question")))
    return outcome


def person(turn: CurrentTurn) -> Outcome:
    """A question that came with the request is offered, so that it need not wait."""
    reply, verdict = turn.say.referral("person"), turn.interpretation.verdict
    if verdict and verdict.decision == "answer" and turn.interpretation.says_more:
        reply = turn.say.offering(reply, verdict.matches[0].entry)
    return replace(turn.outcome("person", reply), inbox=Filing("person"))


def _missed(outcome: Outcome) -> Outcome:
    return replace(outcome, inbox=Filing("miss"), is_gap=True)


def _command(turn: CurrentTurn, command: str) -> Outcome:
    match command:
        case "person":
            return person(turn)
        case "menu":
            return turn.moved_on("browse", turn.say.topics())
        case "start" if turn.message.address.medium == "ussd":
            return turn.moved_on("start", turn.say.topics())
        case "start":
            return turn.says("start", "greeting")
        case "more" | "read":
            return turn.says("no_list", "no_more")
        case "language":
            return turn.outcome("language", turn.say.languages())
        case "name":
            return _choose_language(turn, turn.interpretation.language)
        case "wrong":
            return _complaint(turn, turn.was.asked_in, turn.was.previous)
        case "confused":
            return turn.outcome("confused", turn.say.confused())
        case "greeting" | "thanks":
            return turn.says(command)
        case "yes" if turn.was.decline:
            return turn.says("no_list", "not_in_list")
    return turn.says("thanks", "acknowledged")


def _choose_language(turn: CurrentTurn, language: str) -> Outcome:
    if language not in turn.context.snapshot.texts.served:
        return turn.outcome("language", turn.say.languages())
    outcome = turn.outcome(
        "language", turn.say.language_chosen(language), keeps_language=True, options=(), rest=None
    )
    return replace(outcome, session=replace(outcome.session, language=language))


def _complaint(turn: CurrentTurn, asked_in: str, entry_id: str | None) -> Outcome:
    """About the question of turn `asked_in`, which got that entry or else a menu."""
    entries = turn.context.snapshot.catalogue.entries
    tags = map(tag, turn.was.runners_up if asked_in == turn.was.asked_in else ())
    others = [entries[one] for one in tags if one in entries]
    reply = turn.say.next_best(others, asked_in) if others else turn.say.referral("nothing_better")
    vote = Vote(asked_in, "unhelpful" if entry_id else "declined", entry_id) if asked_in else None
    outcome = turn.moved_on("feedback", reply, asked_in=asked_in)
    return replace(outcome, vote=vote, inbox=Filing("miss"))


def act(turn: CurrentTurn, action: str) -> Outcome:
    """Do what an option says. A button's data comes from the client, so it may be anything."""
    catalogue, say = turn.context.snapshot.catalogue, turn.say
    entries = catalogue.entries
    match action[:_LONGEST_ACTION].split(":"):
        case ["entry", name, key] if name in entries:
            entry = entries[name]
            reply = say.answer(entry, asked=False)
            outcome = turn.moved_on("picked", reply, previous=entry.id, asked_in=key)
            vote = Vote(key, "picked", entry.id) if key else None
            return replace(outcome, entry_id=entry.id, vote=vote)
        case ["decline", _, key]:
            outcome = turn.moved_on("declined", say.referral("unknown"))
            return replace(outcome, vote=Vote(key, "declined"), inbox=Filing("miss"))
        case ["helpful", name, key] if name in entries:
            vote = Vote(key, "helpful", entries[name].id)
            return replace(turn.says("feedback", "feedback_thanks"), vote=vote)
        case ["unhelpful", name, key] if name in entries:
            return _complaint(turn, key, entries[name].id)
        case ["topic", name, start] if name in catalogue.topics and start.isdecimal():
            return turn.moved_on("browse", say.topic(name, int(start)))
        case ["topics", _, start] if start.isdecimal():
            return turn.moved_on("browse", say.topics(int(start)))
        case ["language", language, _]:
            return _choose_language(turn, language)
    return turn.says("no_list")
