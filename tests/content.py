"""Short ways to write entries and other content."""

from dataclasses import replace

from bot.content import documents
from bot.content.contents import Contents
from bot.content.publishing import prepare
from core.faq.entry import Entry, EntryText


def entry(id, *fields, language="en", reviewed="", former_ids=(), **named):
    """The fields are those of EntryText: question, answer, alternates, topic and so on."""
    text = EntryText(*fields, **named).reviewed_by(reviewed)
    return Entry(id=id, language=language, texts={language: text}, former_ids=former_ids)


def translated(original, language, *fields, reviewed="", **named):
    return original.with_text(language, EntryText(*fields, **named).reviewed_by(reviewed))


def edited(original, language="", **fields):
    """With those fields of one language's text changed, by default the original's."""
    language = language or original.language
    return original.with_text(language, replace(original.texts[language], **fields))


def contents_of(entries, languages=("en",), **texts):
    """With documents loaded and checked, as in `urgent=...`, `texts=...` or `texts_sw=...`."""
    contents = Contents({one.id: one for one in entries}, {}, tuple(languages))
    for key, text in texts.items():
        name, _, language = key.replace("out_of_scope", "out-of-scope").partition("_")
        ready = prepare(contents, documents.load(contents, name, language or languages[0], text))
        ready.check()
        contents = ready.after
    return contents


def rulebook(document):
    """That of a document of urgent categories."""
    return contents_of([entry("any", "Why?", "Because.")], urgent=document).rulebook
