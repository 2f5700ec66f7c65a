"""What a message says: a keyword, a request in the sender's own words, or the engine's verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adapters.message import Message
from bot.conversation.calls import CallWish, call_wish
from bot.conversation.context import Context
from bot.conversation.intents import Intent
from bot.conversation.reactions import without_quote
from bot.conversation.session import Session
from bot.conversation.texts import Texts
from core.text.parts import clauses, is_question, question_kind, without_courtesies
from core.text.tokens import parse, plain_words
from core.verdict import MAX_CHARACTERS, Verdict

MAX_QUESTION_LENGTH = 4096  # a longer text is only checked for an emergency
_REACTION_WORDS = 5
_PRACTICAL_WORDS = 20


@dataclass(frozen=True, slots=True)
class Interpretation:
    language: str  # to reply in
    command: str | int | None = None  # a keyword's name, a pick, "keep" or "reaction"
    verdict: Verdict | None = None  # for any text that is not a keyword
    says_more: bool = False  # than the request that `command` names
    also_stop: bool = False  # a request for a person that asks for no more messages too
    questions: int = 0  # how many of its clauses ask something
    is_practical: bool = False  # one short question, and not a "why"
    is_story: bool = False  # it asks nothing, and starts as "I ..." or "my ..." does
    call: CallWish | None = None


def interpret(
    message: Message, session: Session, context: Context, *, is_attended: bool
) -> Interpretation:
    """`is_attended` is for a sender in a crisis or with a counsellor."""
    all_texts = context.snapshot.texts
    keeps_language = is_attended or session.language in all_texts.served
    language = all_texts.in_language(session.language if keeps_language else "").language
    if message.kind != "text":
        commands = {"stop": "stop", "start": "start", "call_me": "person"}
        asks: CallWish | None = "asks" if message.kind == "call_me" else None
        return Interpretation(language, commands.get(message.kind), call=asks)
    text = message.text[:MAX_CHARACTERS]
    own_words = without_quote(text, context.recent_replies)
    text = text if own_words is None else own_words

    understood = _understood(all_texts, language)
    if own_words is not None and any(one.keywords.is_reaction(text) for one in understood):
        return Interpretation(language, "reaction")
    # A keyword is made of known words alone, so it cannot tell of an emergency.
    call = call_wish(text, all_texts)
    if interpreted := _keyword(text, session, understood):
        command = "person" if interpreted.command == "call" else interpreted.command
        return replace(interpreted, command=command, call=call)
    if not text.strip():
        return Interpretation(language)
    verdict = _verdict(text, session, context, language)
    usual = language
    if verdict.urgent or not (session.dialog.keeps_language and verdict.is_served):
        # A safety text may know better than the detector, unless it is English for want of another.
        worded_in = (one.language for one in verdict.safety if one.language != "en")
        written_in = next(worded_in, verdict.language)
        if all_texts.in_language(written_in).language == written_in:
            language = written_in
    interpreted = _with_questions(
        Interpretation(language, None, verdict, call=call), text, all_texts
    )
    request = _request(verdict, session, _understood(all_texts, language), is_attended)
    if request is None and call == "asks":
        request = Intent("person", is_whole=False)
    if request is None:
        # A phone in another language has other words for its reactions.
        is_bare = (
            own_words is not None and len(plain_words(text)) <= _REACTION_WORDS and "?" not in text
        )
        is_bare = is_bare and not interpreted.questions
        is_calm = not (verdict.urgent or verdict.possibly_urgent or is_attended)
        return Interpretation(usual, "reaction") if is_bare and is_calm else interpreted
    return replace(
        interpreted,
        command=request.name,
        says_more=not request.is_whole,
        also_stop=request.also_stop,
    )


def is_stop_keyword(message: Message, texts: Texts) -> bool:
    """A first look, which needs neither session nor engine."""
    commands = (one.keywords.match(message.text) for one in _understood(texts, texts.language))
    return message.kind == "stop" or "stop" in commands


def _understood(texts: Texts, language: str) -> list[Texts]:
    """The sender's language first. Texts in every language name the English keywords."""
    return [texts.in_language(code) for code in dict.fromkeys([language, *texts.served, "en"])]


def _keyword(text: str, session: Session, understood: Sequence[Texts]) -> Interpretation | None:
    language = understood[0].language
    if session.dialog.erasing and any(one.keywords.declines_erasing(text) for one in understood):
        return Interpretation(language, "keep")
    found = [(one.language, one.keywords.match(text)) for one in understood]
    for code, command in found:
        if command == "name":
            return Interpretation(code, "name")
    if not session.language:  # English lists the greetings of other languages too
        language = next((code for code, command in found[1:] if command == "greeting"), language)
        language = language if language != "en" else understood[0].language
    return next(
        (Interpretation(language, command) for _, command in found if command is not None), None
    )


def _verdict(text: str, session: Session, context: Context, language: str) -> Verdict:
    snapshot, known = context.snapshot, language if session.language else None
    if context.engine_use == "none":
        return Verdict(text, "", "none", language=language, is_screened=False)
    if snapshot.engine is None:
        # It misses more than the full check, so a person reads whatever is decided by it.
        return replace(snapshot.quick_detector.screen(parse(text), language), is_screened=False)
    if context.engine_use == "screen" or len(text) > MAX_QUESTION_LENGTH:
        return snapshot.engine.screen(parse(text), language=known)
    previous = snapshot.catalogue.current_id(session.dialog.previous)
    return snapshot.engine.ask(text, previous=previous, language=known)


def _with_questions(interpreted: Interpretation, text: str, texts: Texts) -> Interpretation:
    assert interpreted.verdict
    lists = texts.in_language(interpreted.verdict.language).word_lists
    # The normalised text has its spelling mended, and the typed one has its sentences.
    forms = [
        clauses(without_courtesies(parse(form).sentences, lists), lists)
        for form in (text, interpreted.verdict.normalized)
    ]
    asking = max(([part for part in form if is_question(part, lists)] for form in forms), key=len)
    questions = len(asking) or int("?" in text)
    is_brief = len(plain_words(text)) <= _PRACTICAL_WORDS and len(forms[0]) <= 2
    asks_why = any(question_kind(part, lists) == "why" for part in asking)
    is_practical = questions > 0 and is_brief and not asks_why
    is_story = not questions and any(form[0][0] in lists.subjects for form in forms if form)
    return replace(interpreted, questions=questions, is_practical=is_practical, is_story=is_story)


def _request(
    verdict: Verdict, session: Session, understood: Sequence[Texts], is_attended: bool
) -> Intent | None:
    if any(one.keywords.is_call_me(verdict.text) for one in understood):
        return Intent("person", is_whole=True)  # what follows is an advertisement
    found = (
        one.intents.match(form) for one in understood for form in (verdict.text, verdict.normalized)
    )
    intent = next(filter(None, found), None)
    if intent is None or intent.name in ("stop", "person"):
        return intent
    if intent.name == "go_away":
        opts_out = intent.is_whole and not (is_attended or verdict.urgent)
        return replace(intent, name="stop") if opts_out else None
    is_about_us = intent.name == "erase" or session.dialog.asked_in
    return intent if intent.is_whole or (is_about_us and verdict.decision != "answer") else None
