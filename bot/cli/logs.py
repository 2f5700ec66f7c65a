"""`botsa logs`."""

import json
import sys
import time
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.faq import say

if TYPE_CHECKING:
    from bot.store.log import LoggedTurn

_SCREENFUL = 50
_POLL_SECONDS = 0.25
_PRIORITIES = {
    "urgent": "urgent",
    **dict.fromkeys(("person", "contacted"), "person"),
    **dict.fromkeys(("check", "miss", "undelivered"), "miss"),
}


def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Wait for new turns.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    last: Annotated[
        int | None,
        typer.Option(min=0, help=f"How many. The default is {_SCREENFUL}, or all with --json."),
    ] = None,
) -> None:
    """Show the stored turns, oldest first."""
    from bot.cli.progress import progress
    from bot.settings import load_settings
    from bot.store.database import StoreUnavailable, open_database
    from bot.store.log import Follower, id_before_last
    from bot.store.migration import open_for_reading

    settings, show = load_settings(), _as_json if as_json else _readable
    last = _SCREENFUL if last is None and not as_json else last
    with open_database(settings) if follow else open_for_reading(settings, progress) as database:
        with database.read() as connection:
            follower = Follower(0 if last is None else id_before_last(connection, last))
        while True:
            try:
                with database.read() as connection:
                    turns = follower.poll(connection)
            except StoreUnavailable:
                if not follow:
                    raise
                turns = []
            for turn in turns:
                show(turn, settings.timezone)
            sys.stdout.flush()
            if not turns and not follow:
                return
            time.sleep(0 if turns else _POLL_SECONDS)


def _readable(turn: "LoggedTurn", timezone: tzinfo) -> None:
    when = datetime.fromtimestamp(turn.at, timezone)
    outcome = " ".join(filter(None, [turn.decision, turn.urgent, turn.entry_id]))
    delivery = f" [{turn.reply.state.replace('_', ' ')}]" if turn.reply else ""
    delivery += f" [no reply: {turn.silence.replace('_', ' ')}]" if turn.silence else ""
    sender = (turn.sender or "erased")[:8]
    say(f'{when:%Y-%m-%d %H:%M:%S} {turn.channel} {sender} "{turn.text}" -> {outcome}{delivery}')


def _as_json(turn: "LoggedTurn", timezone: tzinfo) -> None:
    reply = turn.reply
    line = {
        "id": turn.id,
        "time": datetime.fromtimestamp(turn.at, timezone).isoformat(timespec="milliseconds"),
        "channel": turn.channel,
        "message_id": turn.message_id,
        "sender": turn.sender,
        "text": turn.text,
        "normalized": turn.normalized,
        "decision": turn.decision,
        "urgent": turn.urgent.split(",") if turn.urgent else [],
        "entry": turn.entry_id,
        "matches": [{"id": entry, "confidence": share} for entry, share in turn.matches],
        "language": turn.language or None,
        "inbox": _PRIORITIES.get(turn.inbox or ""),
        "inbox_reason": turn.inbox,
        "handler": turn.handler,
        "silence": turn.silence,
        "reply": reply.outgoing.text if reply else None,
        "delivery": reply.state if reply else None,
        "error": reply.error if reply else None,
    }
    print(json.dumps(line))
