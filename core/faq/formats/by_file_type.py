"""Choose the reader for a file."""

import re
import zipfile
import zlib
from collections.abc import Collection
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from core.errors import InputError
from core.faq.formats.blocks import Document
from core.faq.formats.dialogflow import read_agent
from core.faq.formats.documents import load_json, load_yaml
from core.faq.formats.draft import Draft
from core.faq.formats.markdown import read_markdown, read_text
from core.faq.formats.outline import read_outline
from core.faq.formats.qna import QNA_QUESTION, read_qna
from core.faq.formats.rasa import is_rasa, read_rasa
from core.faq.formats.records import read_records
from core.faq.formats.sheets import is_table, read_sheet
from core.faq.formats.web_page import read_html
from core.faq.formats.word import read_word
from core.tables.limits import (
    MAX_BYTES,
    ZIP_SIGNATURE,
    check_size,
    decode,
    open_archive,
    refuse_over,
)
from core.tables.signatures import refuse_other_formats, unfenced

_YAML = (".yml", ".yaml")
_JSON = (".json", ".jsonl")
_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm")
_TABLES = (".csv", ".tsv", ".xlsx")
_UNREADABLE = (".doc", ".pdf", ".odt", ".rtf", ".numbers", ".pages", ".pptx")
_NOT_TRAINING_DATA = frozenset({"tests", "test", "e2e_tests", "results", "train_test_split"})
_SAMPLE_LENGTH = 100_000
_STARTS_AS_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_TABLE_RULE = re.compile(r"^\|? *+:?-++:? *+(?:\| *+:?-++:? *+)++\|? *+\r?$", re.MULTILINE)
_MARKDOWN_LINE = re.compile(r"^(?:#{1,6} |\*\*\w)", re.MULTILINE)


def read_draft(data: bytes, name: str) -> Draft:
    check_size(data, name)
    suffix = PurePath(name).suffix.lower()
    if suffix in _HTML:
        return read_outline(read_html(decode(data, name), Document(name)))
    refuse_other_formats(data, name)
    if suffix in _UNREADABLE:
        raise InputError(
            f"Cannot read {suffix} files. Save the FAQ as a Word document (.docx), or as a "
            'spreadsheet (.xlsx or "CSV UTF-8") with the columns question and answer.'
        )
    if suffix in (".zip", ".docx") or data.startswith(ZIP_SIGNATURE):
        archive = open_archive(data, name)
        if any(path.startswith("word/") for path in archive.namelist()):
            return read_outline(read_word(archive, name))
        return _read_archive(archive, name) if suffix == ".zip" else read_sheet(data, name)
    sample = "" if suffix in _YAML + _JSON else decode(data, name)[:_SAMPLE_LENGTH]
    if suffix in _YAML + _JSON or _STARTS_AS_JSON.match(unfenced(sample)):
        documents = (load_yaml if suffix in _YAML else load_json)(data, name)
        return (read_rasa if is_rasa(documents) else read_records)(documents, name)
    if suffix in _TABLES:
        return read_sheet(data, name)
    if suffix == ".qna" or QNA_QUESTION.search(sample):
        return read_qna(decode(data, name), name)
    if not _TABLE_RULE.search(sample) and is_table(sample, name):
        return read_sheet(data, name)
    is_markdown = suffix in _MARKDOWN or _TABLE_RULE.search(sample) or _MARKDOWN_LINE.search(sample)
    return read_outline((read_markdown if is_markdown else read_text)(decode(data, name), name))


def _read_archive(archive: zipfile.ZipFile, name: str) -> Draft:
    agents = [path for path in map(PurePosixPath, archive.namelist()) if path.name == "agent.json"]
    if agents:
        files = {
            path: document
            for path, data in _members(archive, name, _JSON).items()
            for document in load_json(data, f"{path} in {name}")
        }
        if agents[0] in files:
            return read_agent(files, agents[0], name)
    members = _members(archive, name, _YAML)
    tests = _test_files(members)
    documents = [
        document
        for path, data in members.items()
        if path not in tests
        for document in load_yaml(data, f"{path} in {name}")
    ]
    if is_rasa(documents):
        draft = read_rasa(documents, name)
        draft.note("Not read, as they are tests", sorted(map(str, tests)))
        return draft
    raise InputError(
        f"{name} is neither a Dialogflow ES agent nor a Rasa project. "
        "Unpack it and import the file that holds the questions."
    )


def _test_files(paths: Collection[PurePosixPath]) -> set[PurePosixPath]:
    """The project's own folder may have any name. In data/, "test_results.yml" is a subject."""
    folders = zip(*(path.parent.parts for path in paths), strict=False)
    root = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {
        path
        for path in paths
        if _NOT_TRAINING_DATA.intersection(path.parent.parts[root:][:1])
        or path.stem in ("test_data", "test_nlu", "nlu_test", "test_stories")
    }


def _members(
    archive: zipfile.ZipFile, name: str, suffixes: tuple[str, ...]
) -> dict[PurePosixPath, bytes]:
    members = {
        path: member
        for member in archive.infolist()
        if (path := PurePosixPath(member.filename)).suffix.lower() in suffixes
        and not any(part.startswith(".") for part in path.parts)  # such as macOS's "._" files
    }
    size = sum(member.file_size for member in members.values())
    refuse_over(name, size, MAX_BYTES, "bytes of text once unpacked")
    try:
        return {path: archive.read(member) for path, member in members.items()}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise InputError(f"{name} is damaged or has a password. Export it again.") from error
