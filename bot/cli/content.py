"""`botsa content`: the documents beside the FAQ and the languages, for those who prefer files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.faq import AUTHOR, open_library, say
from core.errors import InputError

if TYPE_CHECKING:
    from bot.content.contents import Change, Contents

app = typer.Typer(help="Show or replace the bot's texts, word lists and urgent categories.")
Name = Literal["texts", "lexicon", "urgent", "out-of-scope", "thresholds"]
Language = Annotated[str, typer.Option(help="For texts and lexicon: a code such as sw.")]


@app.command()
def show(name: Name, language: Language = "") -> None:
    """Print a document as it is in use. A language that has no texts gets the default ones."""
    with open_library(only_reads=True) as repository:
        contents = repository.read()
    document = _document(contents, name, language)
    if name == "texts" and not contents.document(document):
        document = name
    print(contents.in_full(document, contents.documents.get(document)), end="")


@app.command()
def load(
    name: Name,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    language: Language = "",
) -> None:
    """Check a file and publish it. A running service uses it within seconds."""
    from core.tables.limits import check_size, decode, read_bytes

    data = read_bytes(file)
    if data.strip():  # an empty file empties the document
        check_size(data, file.name)
    text = decode(data, file.name).replace("\r\n", "\n")
    _publish(
        lambda contents: contents.change_to(_document(contents, name, language), text),
        f"Loaded {name} from {file.name}",
    )


@app.command()
def reset(name: Name, language: Language = "") -> None:
    """Go back to the document as it is shipped."""

    def change(contents: "Contents") -> "Change":
        document = _document(contents, name, language)
        return contents.change_to(document, contents.shipped(document))

    _publish(change, f"Reset {name}")


@app.command()
def languages() -> None:
    """List the helpline's languages, with what each still lacks."""
    from bot.content.languages import coverage
    from core.urgent.editing import is_reviewed

    with open_library(only_reads=True) as repository:
        contents = repository.read()
    for code in contents.languages:
        found = coverage(contents, code)
        states = found.entries
        is_checked = is_reviewed(contents.document("urgent"), code)
        say(
            f"{code}  {found.name}: entries {states['reviewed']:,} reviewed, "
            f"{states['unreviewed']:,} not reviewed, {states['outdated']:,} out of date, "
            f"{states['missing']:,} missing; bot's texts {found.missing_texts:,} missing; "
            f"safety texts {'reviewed' if is_checked else 'not reviewed'}"
        )


@app.command()
def add_language(code: str, name: Annotated[str, typer.Argument()] = "") -> None:
    """Add a language by its ISO 639 code, such as `sn Shona`."""
    from bot.content.languages import with_language

    _publish(lambda contents: with_language(contents, code, name), f"Added the language {code}")


@app.command()
def hiv_off() -> None:
    """Turn off the safety texts about HIV, for a helpline on another subject."""
    from core.urgent.editing import without_hiv

    _publish(
        lambda contents: contents.change_to("urgent", without_hiv(contents.document("urgent"))),
        "Turned off the HIV safety texts",
    )


def _document(contents: "Contents", name: str, language: str) -> str:
    from bot.content.documents import PER_LANGUAGE, document_name

    if language and name not in PER_LANGUAGE:
        raise InputError(f"One {name} document serves all languages, so leave --language out.")
    if language and language not in contents.languages:
        raise InputError(
            f"The helpline has {', '.join(contents.languages)}. "
            f"Add {language} first, with `botsa content add-language`."
        )
    return document_name(name, language, contents.configured[0])


def _publish(change: Callable[["Contents"], "Change"], note: str) -> None:
    from bot.content.publishing import publish_merged

    with open_library() as repository:
        revision = publish_merged(repository, [change(repository.read())], AUTHOR, note)
    print(f"Published as revision {revision}." if revision else "Nothing changed.")
