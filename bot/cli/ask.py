"""`botsa ask`: the engine's verdict, with no session and no turn stored."""

import gc
import io
import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from core.verdict import Match, Verdict

_REASONS = 4
_DECISIONS = {
    "answer": "Answer",
    "menu": "Unsure: a menu",
    "none": "No match",
    "urgent": "Urgent",
}


class MethodName(StrEnum):
    hybrid = "hybrid"
    ihafr = "ihafr"
    vsm = "vsm"


def ask(
    text: Annotated[str | None, typer.Argument(help="Without it: one question a line.")] = None,
    faq: Annotated[Path | None, typer.Option(help="An FAQ file, in place of the stored.")] = None,
    method: MethodName = MethodName.hybrid,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show why each entry ranks so.")
    ] = False,
) -> None:
    """Show what the engine makes of a question."""
    from bot.cli.sources import engine_for
    from bot.settings import load_settings

    if explain and method != MethodName.hybrid:
        raise typer.BadParameter("only the hybrid weighs reasons.", param_hint="--explain")
    engine = engine_for(load_settings(), faq, method.value)
    gc.freeze()  # the index lives as long as the process, so collections need not walk it
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline="\n")
    for line in [text] if text is not None else sys.stdin:
        verdict = engine.ask(line.rstrip("\r\n"), explain=explain)
        sys.stdout.write((json.dumps(verdict.as_json()) if as_json else _readable(verdict)) + "\n")
        sys.stdout.flush()


def _readable(verdict: Verdict) -> str:
    decision = _DECISIONS[verdict.decision]
    if verdict.urgent:
        decision += f": {', '.join(verdict.urgent)}"
    elif verdict.menu_size:
        decision += f" of the first {verdict.menu_size}"
    language = f"Language: {verdict.language}" + ("" if verdict.is_served else ", not served")
    lines = [f"Read as: {verdict.normalized}", language, decision]
    if verdict.decision == "answer":
        for text in map(verdict.worded, filter(None, (verdict.matches[0].entry, verdict.second))):
            lines += ["", text.question, text.answer]
    lines.append("")
    for match in verdict.matches:
        question = verdict.worded(match.entry).question
        lines.append(f"{match.confidence:6.1%}  {question}  [{match.entry.id}]")
        lines += _reasons(match)
    return "\n".join([*lines, ""])


def _reasons(match: Match) -> list[str]:
    strongest = sorted((match.reasons or {}).items(), key=lambda reason: -abs(reason[1]))
    return [f"{pull:+14.1f}  {reason}" for reason, pull in strongest[:_REASONS]]
