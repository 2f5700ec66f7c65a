"""For any one edit, no text that senders get changes unless the review page shows it."""

from dataclasses import replace
from html import unescape
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.console import rendering
from bot.console.content_cache import ContentCache
from bot.content.contents import Change
from bot.content.kinds import Language
from bot.content.languages import texts_in_use, translated
from bot.content.publishing import prepare
from bot.conversation.catalogue import Catalogue
from bot.conversation.replies import ReplyBuilder
from bot.conversation.stock_texts import shipped_texts
from core.content.fields import described
from core.urgent.categories import Category
from core.urgent.sources import situations
from tests.bot.starter import STARTER
from tests.content import contents_of, entry
from tests.content import translated as with_translation

LANGUAGES = ("en", "sw", "fr", "lg")
OWN = with_translation(
    entry("bus", "Is there a bus?", "Yes.", topic="Travel"), "lg", "Bbaasi?", "Yee."
)
KEYS = {
    "entry": ("bus", STARTER[0].id),
    "safety": ("medical", "medical.choking", "abuse"),
    "text": ("greeting", "support_abuse"),
}
EDITS = st.tuples(
    st.sampled_from([(kind, key) for kind, keys in KEYS.items() for key in keys]),
    st.sampled_from(
        ("reword", "reword", "reword", "confirm", "remove", "review", "switch", "name")
    ),
    st.sampled_from(LANGUAGES),
    st.integers(0, 5),
)
_CHANGE = rendering._templates.from_string(
    '{% import "content_parts.html" as faq with context %}{{ faq.change(change) }}'
)


def sent(contents):
    """Through the code that words the replies, by the entry, category or text that it is from."""
    texts, book, found = texts_in_use(contents), contents.rulebook, {}
    snapshot = SimpleNamespace(texts=texts, engine=None, catalogue=Catalogue(contents.entries))
    context = SimpleNamespace(snapshot=snapshot, settings=None, turn_key="")
    for language in contents.spoken:
        say = ReplyBuilder(context, "sms", language)
        found[language, language, "name"] = say.texts.name
        for name in shipped_texts():
            found[name, language, ""] = say.text(name)
        for name, category in book.categories.items():
            for situation in ("", *situations(category.built_in)):
                text = book.safety_text(name, situation, language)
                found[name, language, f"{situation} action"] = text.action
                found[name, language, f"{situation} advice"] = text.advice
        for one in contents.entries if language in contents.languages else ():
            reply = say.answer(one, asked=True)
            found[one.id, language, "question"] = reply.heading
            found[one.id, language, "answer"] = reply.body
    return found


def change_for(contents, edit, word):
    (kind, key), action, language, number = edit
    old = translated(contents, kind).get(key) or contents.find(kind, key)
    text = old.texts.get(language)
    if action == "switch":
        category = contents.get(Category, "abuse")
        return Change("abuse", category, replace(category, is_on=not category.is_on))
    if action == "name":
        return contents.change_to("lg", Language(word))
    if action == "reword" or not text:
        names = [name for name, value in described(type(old.original)).items()][:2]
        name = names[number % len(names)]
        text = replace(text or old.original, **{name: f"{word} {getattr(old.original, name)}"})
        return Change(key, old, old.with_text(language, text))
    if action == "confirm":
        return Change(key, old, old.confirmed(language))
    if action == "remove" and language != old.language:
        return Change(key, old, old.with_text(language, None))
    return Change(key, old, old.with_text(language, text.reviewed_by(word)))


def shown(ready):
    """The page's words as they will be, and as they were."""
    content = ContentCache(SimpleNamespace(read=lambda: ready.before))
    page = "".join(
        _CHANGE.render(ctx=SimpleNamespace(content=content), change=c) for c in ready.changes
    )

    def without(tag):
        parts = (part.rpartition(f"</{tag}>")[2] for part in page.split(f"<{tag}>"))
        return unescape(
            "".join(parts)
            .replace("<ins>", "")
            .replace("</ins>", "")
            .replace("<del>", "")
            .replace("</del>", "")
        )

    return without("del"), without("ins")


@settings(max_examples=120)
@given(
    st.sampled_from([("en", "sw"), ("sw", "en"), ("lg",)]), st.lists(EDITS, min_size=1, max_size=5)
)
def test_every_reply_that_an_edit_changes_is_on_the_review_page(languages, edits):
    contents = contents_of([OWN, STARTER[0]], languages).after([])
    before = sent(contents)
    for number, edit in enumerate(edits):
        ready = prepare(contents, [change_for(contents, edit, f"Word{number}")])
        after, (as_it_will_be, as_it_was) = sent(ready.after), shown(ready)
        for place in before.keys() | after.keys():
            if before.get(place) == after.get(place):
                continue
            assert place[0] in {one.key.partition(".")[0] for one in ready.changes} or (
                place[1] not in contents.languages or place[1] not in ready.after.languages
            )
            if place in after and (place in before or place[1] in contents.languages):
                assert after[place] in as_it_will_be, place
            elif place in before and place[1] in ready.after.languages:
                assert before[place] in as_it_was, place
        contents, before = ready.after, after
