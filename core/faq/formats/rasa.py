"""Rasa's YAML: an intent's examples are the phrasings, and its response is the answer."""

import re
from collections import defaultdict
from typing import Any

from core.errors import InputError
from core.faq.formats.documents import mappings, text, texts
from core.faq.formats.draft import VARIATIONS_SKIPPED, Draft
from core.faq.rows import Row

_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\{[^\[\]]*\])")


def is_rasa(documents: list[Any]) -> bool:
    return any(
        "nlu" in document or isinstance(document.get("responses"), dict)
        for document in mappings(documents)
    )


def read_rasa(documents: list[Any], name: str) -> Draft:
    examples: dict[str, list[str]] = defaultdict(list)
    responses: dict[str, list[str]] = {}
    actions: dict[str, list[str]] = {}
    for document in mappings(documents):
        for item in mappings(document.get("nlu")):
            if intent := text(item.get("intent")):
                examples[intent] += _examples(item.get("examples"))
        for section in mappings(document.get("responses")):
            responses |= {action: _variations(value) for action, value in section.items()}
        actions |= _actions_by_intent(document.get("rules"))
    if not examples or not responses:
        raise InputError(
            f'{name} has no "{"responses" if examples else "nlu"}" section. Put the nlu and '
            "responses sections in one file, or import a .zip of the project's YAML files."
        )

    draft = Draft(name, frozenset({"id", "question", "answer"}))
    unanswered, varied = [], []
    for intent, phrasings in examples.items():
        names = dict.fromkeys(actions.get(intent) or [f"utter_{intent}"])
        replies = [responses.get(action, []) for action in names]
        answer = "\n".join(variations[0] for variations in replies) if all(replies) else ""
        # A retrieval intent ("faq/hours") must have a response; others may only steer a story.
        if not answer and "/" not in intent:
            unanswered.append(intent)
            continue
        if any(len(variations) > 1 for variations in replies):
            varied.append(intent)
        question, *alternates = phrasings or [""]
        entry = Row(question, answer, tuple(alternates), id=intent.removeprefix("faq/"))
        draft.add(f"intent {intent}", entry)
    draft.note("Skipped, with no text response of their own", unanswered)
    draft.note(VARIATIONS_SKIPPED, varied)
    return draft


def _examples(value: Any) -> list[str]:
    if isinstance(value, str):
        lines = [line.strip().removeprefix("-") for line in value.splitlines()]
    else:
        lines = texts(value) + [text(item.get("text")) for item in mappings(value)]
    return [_ENTITY.sub(r"\1", line) for line in texts(lines)]


def _variations(response: Any) -> list[str]:
    """Those that hold for everyone, with the ones for any channel first."""
    general = [variation for variation in mappings(response) if "condition" not in variation]
    general.sort(key=lambda variation: "channel" in variation)
    return texts([variation.get("text") for variation in general])


def _actions_by_intent(rules: Any) -> dict[str, list[str]]:
    """From the rules that say "on this intent, do these actions" and nothing more."""
    actions = {}
    for rule in mappings(rules):
        first, *rest = mappings(rule.get("steps")) or [{}]
        names = texts([step.get("action") for step in rest])
        if "condition" not in rule and len(names) == len(rest):
            actions[text(first.get("intent"))] = names
    return actions
