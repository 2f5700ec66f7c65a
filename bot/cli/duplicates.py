"""`botsa duplicates`: the duplicate classifier on its own."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.progress import progress

app = typer.Typer(help="Find questions that ask the same thing.", no_args_is_help=True)


class MethodName(StrEnum):
    hybrid = "hybrid"
    paper = "paper"


@app.command()
def score(
    pairs: Annotated[Path, typer.Argument(help="A table with the columns first and second.")],
    train: Annotated[Path, typer.Option(help="The same, and a column duplicate of 1 or 0.")],
    method: MethodName = MethodName.hybrid,
) -> None:
    """Print the probability that each pair is a duplicate, one a line."""
    from bot.content.engines import open_encoder
    from bot.settings import load_settings
    from core.duplicates.pairs import read_pairs

    training, asked = read_pairs(train, labelled=True), read_pairs(pairs, labelled=False)
    from core.duplicates.scoring import score_pairs

    settings = load_settings()
    encoder = open_encoder(settings) if method == MethodName.hybrid else None
    progress(f"Training on {len(training):,} pairs")
    for chance in score_pairs(
        training, asked, method.value, encoder, settings.private_folder("index")
    ):
        print(f"{chance:.6f}")


@app.command()
def find(
    faq: Annotated[Path | None, typer.Option(help="An FAQ file, in place of the stored.")] = None,
    least: Annotated[float, typer.Option(min=0, max=1, help="The lowest probability shown.")] = 0.7,
) -> None:
    """List the entries that may be duplicates, likeliest first."""
    from bot.cli.sources import engine_for
    from bot.content.engines import open_encoder
    from bot.settings import load_settings
    from core.evaluation.duplicate_entries import find_duplicates

    settings = load_settings()
    pairs = find_duplicates(engine_for(settings, faq), open_encoder(settings), least, progress)
    for chance, first, second in pairs:
        print(
            f"{chance:4.0%}  {first.question}  [{first.id}]\n      {second.question}  [{second.id}]"
        )
    progress(f"Pairs of entries that may be duplicates: {len(pairs):,}")
