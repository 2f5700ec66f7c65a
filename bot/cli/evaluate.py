"""`botsa eval`: measure the engine on labelled questions."""

import dataclasses
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from bot.cli.faq import AUTHOR, open_library, print_revision, say, write_file
from bot.cli.progress import progress
from core.errors import InputError
from core.knowledge import Knowledge, Thresholds
from core.verdict import Method

if TYPE_CHECKING:
    from core.evaluation.plots import Runs
    from core.evaluation.questions import Question
    from core.evaluation.report import EvaluationReport
    from core.evaluation.trials import Trial

_QUIET_SECONDS = 5


def evaluate(
    file: Annotated[Path, typer.Argument(help="Columns text and expected (ids, or empty).")],
    faq: Annotated[Path | None, typer.Option(help="An FAQ file, not the stored FAQ.")] = None,
    method: Annotated[Method | None, typer.Option(help="Only this one, not all three.")] = None,
    plots: Annotated[Path | None, typer.Option(help="A folder for the two plots.")] = None,
    wrong_rate: Annotated[
        float | None,
        typer.Option(metavar="PERCENT", help="Fit thresholds for this share of wrong answers."),
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Use the fitted thresholds.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
) -> None:
    """Measure the bot on labelled questions, and fit its thresholds."""
    _check_options(faq, method, wrong_rate, save)

    from bot.cli.sources import knowledge_for
    from bot.settings import load_settings
    from core.evaluation.fitting import fit_thresholds
    from core.evaluation.metrics import confusions
    from core.evaluation.questions import read_questions
    from core.evaluation.report import EvaluationReport

    knowledge = knowledge_for(load_settings(), faq)
    questions = read_questions(file, knowledge.entries)
    report = EvaluationReport.about(questions)
    first, *others = [method] if method else get_args(Method)
    runs = {first: _run(knowledge, first, questions, report)}
    report.confusions = confusions(runs[first], knowledge.entries)
    for other in others:
        try:
            runs[other] = _run(knowledge, other, questions, report)
        except InputError as error:  # the paper's network refuses a large FAQ
            report.notes.append(f"{other} was left out. {error}")
    try:
        if plots:
            report.plots = _write_plots(runs, plots)
        if wrong_rate:
            report.fit = fit_thresholds(runs[first], report.thresholds[first], wrong_rate / 100)
            fitted = dataclasses.replace(knowledge, thresholds=report.fit.thresholds)
            _run(fitted, first, questions, report, title="fitted")
            if save:
                note = f"Fitted the thresholds for {wrong_rate:g}% wrong answers on {file.name}"
                report.revision = _save(knowledge, report.fit.thresholds, note)
            else:
                report.notes.append("Nothing was saved. --save puts the thresholds to use.")
    finally:  # the figures are worth having even if the last steps are refused
        _print(report, as_json)


def _check_options(faq: Path | None, method: str | None, rate: float | None, save: bool) -> None:
    if rate is not None and not 0.01 <= rate <= 50:
        raise InputError("--wrong-rate is a percentage from 0.01 to 50, such as 5.")
    if rate and method not in (None, "hybrid"):
        raise InputError("Thresholds are fitted for hybrid, which the bot uses. Drop --method.")
    if save and not rate:
        raise InputError("--save needs the share of wrong answers to fit for: add --wrong-rate 5.")
    if save and faq:
        raise InputError("--save is for the stored FAQ. Import the file first, and drop --faq.")


def _run(
    knowledge: Knowledge,
    method: Method,
    questions: Sequence["Question"],
    report: "EvaluationReport",
    title: str = "",
) -> list["Trial"]:
    """Try every question, and add a column to the report."""
    from bot.content.engines import open_engine
    from bot.settings import load_settings
    from core.evaluation.metrics import figures
    from core.evaluation.trials import try_question

    title = title or method
    engine = open_engine(load_settings(), knowledge, method=method, progress=progress)
    trials, told = [], time.monotonic()
    for question in questions:
        trials.append(try_question(engine, question))
        if time.monotonic() - told > _QUIET_SECONDS:
            told = time.monotonic()
            progress(f"{title}: {len(trials):,} of {len(questions):,} questions")
    report.methods[title], report.thresholds[title] = figures(trials), engine.thresholds
    return trials


def _write_plots(runs: "Runs", folder: Path) -> list[str]:
    from core.evaluation.plots import plots

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    files = {folder / name: content for name, content in plots(runs).items()}
    for path, content in files.items():
        write_file(path, content)
    return list(map(str, files))


def _save(measured: Knowledge, thresholds: Thresholds, note: str) -> int | None:
    from bot.content.publishing import publish

    with open_library() as repository:
        contents = repository.read()
        if contents.knowledge != measured:
            raise InputError("The FAQ was edited meanwhile, so nothing was saved. Run this again.")
        return publish(repository, [contents.change_to("", thresholds)], AUTHOR, note)


def _print(report: "EvaluationReport", as_json: bool) -> None:
    if as_json:
        print(json.dumps(dataclasses.asdict(report)))
        return
    for line in report.lines():
        say(line)
    print_revision(report.revision)
