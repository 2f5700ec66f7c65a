"""The names under which people and other tools keep an entry's fields."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from core.faq.language_codes import likely_language
from core.faq.rows import FIELDS, Row
from core.tables.header import Columns, base_column, name_key

# In order of preference. A "No." column is left out on purpose: it is a position, not an id.
SYNONYMS: dict[str, Sequence[str]] = dict.fromkeys(("id", *FIELDS), ()) | {
    "id": ("qid", "qna id", "content id", "faq id", "entry id", "question id", "identifier"),
    "question": (
        *("q", "question text", "faq question", "frequently asked question", "faq", "query"),
        *("pergunta", "pregunta", "frage", "vraag", "swali", "maswali", "potso", "dipotso"),
        *("umbuzo", "imibuzo", "domanda", "pertanyaan", "user question", "prompt"),
        *("title", "content title", "instruction", "input"),
    ),
    "answer": (
        *("a", "answer text", "faq answer", "approved answer", "response", "reply", "réponse"),
        *("resposta", "respuesta", "antwort", "antwoord", "jibu", "majibu", "karabo", "dikarabo"),
        *("impendulo", "izimpendulo", "risposta", "jawaban", "bot answer", "bot response"),
        *("text", "content text", "completion", "output"),
    ),
    "alternates": (
        *("alternatives", "alternate questions", "alternative questions", "alternate phrasings"),
        *("alternative phrasings", "other phrasings", "other ways to ask", "similar questions"),
        *("paraphrases", "variations", "variants", "training phrases", "utterances"),
    ),
    "topic": (
        *("category", "categories", "section", "theme", "subject", "categoria", "catégorie"),
        *("kategorie", "kategori", "tema", "thema", "tópico", "assunto", "sujet", "rubrique"),
        *("secção", "seção", "sección", "onderwerp", "mada", "setlhogo", "isihloko", "tags", "t"),
    ),
    "source": ("reference", "citation", "fonte", "fuente", "quelle", "chanzo"),
    "reviewed": ("reviewed by", "reviewer", "last reviewed", "reviewed on", "date reviewed"),
    "language": (
        "lang",
        "language code",
        "locale",
        "langue",
        "idioma",
        "língua",
        "sprache",
        "lugha",
    ),
    "outdated": ("out of date",),
    "not_for": ("must not answer",),
    "former_ids": (),
    "retire": (),
    "export_version": (),
}
_LISTS = tuple(field.name for field in fields(Row) if field.default == ())
_SHARED = ("id", "language", "former_ids", "retire", "export_version")  # in every language
_ORIGIN = re.compile(r"(.+?)\s*[(\[](.+)[)\]]\W*(\d*)")
_BREAK = re.compile(r"[\s_.:/-]+")
_NOT_LANGUAGES = ("id", "no")  # "question_id" is not Indonesian, nor "Question No." Norwegian
_LONGEST_LABEL = 80
_WIDEST_SIDE_BY_SIDE = 1_000
_TRUE = ("yes", "y", "true", "1", "x")
QNA_MAKER_NO_SOURCE = ("Editorial", "Custom Editorial")


@dataclass(frozen=True, slots=True)
class FaqColumns(Columns):
    """Also finds languages side by side: "Answer (French)" is the column "answer:fr"."""

    def locate(self, labels: Sequence[str]) -> dict[str, list[int]]:
        if len(labels) > _WIDEST_SIDE_BY_SIDE:
            return Columns.locate(self, labels)
        split = [_split_language(label) for label in labels]
        positions = {}
        for language in dict.fromkeys(language for _, language in split):
            own = [name if its == language else "" for name, its in split]
            for column, found in Columns.locate(self, own).items():
                positions[f"{column}:{language}" if language else column] = found
        return positions


def faq_columns(others: Mapping[str, Sequence[str]] | None = None) -> FaqColumns:
    return FaqColumns({**SYNONYMS, **(others or {})}, ("question", "answer"), ("question", *_LISTS))


_TRANSLATABLE = frozenset(
    name_key(name)
    for column, synonyms in SYNONYMS.items()
    if column not in _SHARED
    for name in (column, *synonyms)
)


def _split_language(label: str) -> tuple[str, str]:
    """("answer", "fr") for "Answer (French)", "answer_fr" or "French answer"."""
    if len(label) > _LONGEST_LABEL:
        return label, ""
    if remark := _ORIGIN.fullmatch(label):
        readings = [(remark[1] + remark[3], remark[2])]
    else:
        words = _BREAK.split(re.sub(r"(?<=[a-z])(?=[A-Z][a-zA-Z]$)", " ", label).strip(" :."))
        cuts = range(1, len(words))
        readings = [(" ".join(words[:at]), "-".join(words[at:])) for at in reversed(cuts)]
        readings += [(" ".join(words[at:]), " ".join(words[:at])) for at in cuts]
        readings = [(name, word) for name, word in readings if word.lower() not in _NOT_LANGUAGES]
    for name, word in readings:
        is_column = name_key(name.rstrip("0123456789 ")) in _TRANSLATABLE
        if is_column and (language := likely_language(word.removeprefix("in-"))):
            return name, language
    return label, ""


def by_language(columns: Collection[str]) -> dict[str, dict[str, str]]:
    """For each language that stands side by side, the column that holds each of its fields.

    "" is the language of the columns that name none. A field without a column of its own in a
    language, such as the topic, is taken from the shared column by the first language only.
    """
    groups: dict[str, dict[str, str]] = {}
    for column in columns:
        groups.setdefault(column.partition(":")[2], {})[base_column(column)] = column
    shared = groups.get("", {})
    texts = {language: fields for language, fields in groups.items() if "answer" in fields}
    if texts:
        first = "" if "" in texts else next(iter(texts))
        questions = [fields["question"] for fields in groups.values() if "question" in fields]
        fallback = {"question": questions[0]} if questions else {}
        texts = {first: fallback | shared | texts.pop(first), **texts}
    return texts


def row_from(fields: Mapping[str, str], cells: Callable[[str], list[str]], language: str) -> Row:
    """One language's text. `cells` gives the filled values of a column that `fields` names."""
    values = {field: found for field, column in fields.items() if (found := cells(column))}
    joined = {field: ", ".join(found) for field, found in values.items()}
    question, *alternates = values.get("question", [""])
    values["alternates"] = [*alternates, *values.get("alternates", ())]
    if joined.get("source") in QNA_MAKER_NO_SOURCE:
        del joined["source"]
    text: dict[str, Any] = {
        name: tuple(values.get(name, ())) if name in _LISTS else joined.get(name, "")
        for name in (*FIELDS, "id", "former_ids")
    }
    text |= {"question": question, "answer": "\n".join(values.get("answer", ()))}
    return Row(
        **text,
        language=language or joined.get("language", ""),
        reviewer=joined.get("reviewed", ""),
        outdated=joined.get("outdated", "").casefold() in _TRUE,
        retire=joined.get("retire", "").casefold() in _TRUE,
        version=joined.get("export_version", ""),
    )
