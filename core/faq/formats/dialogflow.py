"""A Dialogflow ES agent: intents/NAME.json, with its phrases in NAME_usersays_LANGUAGE.json."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from core.faq.formats.documents import mappings, text, texts
from core.faq.formats.draft import FOLLOW_UPS_SKIPPED, VARIATIONS_SKIPPED, Draft
from core.faq.rows import Row

_PLATFORMS = ("", "telegram", "twilio")  # "" is for all; then those most like this bot's channels
_IGNORED = "-1"  # the priority of an intent that is switched off


def read_agent(files: Mapping[PurePosixPath, Any], agent: PurePosixPath, name: str) -> Draft:
    """`files` holds the archive's loaded JSON; `agent` is the path of its agent.json."""
    settings = (mappings(files[agent]) or [{}])[0]
    main = text(settings.get("language")).lower() or "en"
    tags = {main.partition("-")[0]: main}
    others = [tag.lower() for tag in texts(settings.get("supportedLanguages"))]
    regional = [tag for tag in others if tags.setdefault(tag.partition("-")[0], tag) != tag]
    draft = Draft(name, frozenset({"id", "question", "answer"}))
    incomplete, follow_ups, varied, for_one = [], [], [], []
    for path, intent in files.items():
        if path.parent != agent.parent / "intents" or not isinstance(intent, dict):
            continue
        title = text(intent.get("name")) or path.stem
        if intent.get("contexts"):
            follow_ups.append(title)
            continue
        found = []
        for tag in tags.values():
            said = files.get(path.with_name(f"{path.stem}_usersays_{tag.replace('/', '')}.json"))
            phrasings = texts([_phrase(phrase) for phrase in mappings(said)])
            platform, messages = _messages(intent, tag) if phrasings else ("", [])
            if not messages or intent.get("fallbackIntent") or intent.get("priority") == _IGNORED:
                continue
            if any(len(variations) > 1 for variations in messages):
                varied.append(title)
            if platform:
                for_one.append(f"{title} ({platform})")
            answer = "\n".join(variations[0] for variations in messages)
            language = tag if len(tags) > 1 else ""
            found.append(
                Row(phrasings[0], answer, tuple(phrasings[1:]), id=title, language=language)
            )
        if found:
            draft.add(f"intent {title}", *found)
        else:
            incomplete.append(title)
    draft.note("Skipped, as switched off or with no training phrases or text response", incomplete)
    draft.note(FOLLOW_UPS_SKIPPED, follow_ups)
    draft.note(VARIATIONS_SKIPPED, list(dict.fromkeys(varied)))
    draft.note("With no default response, one platform's was read", list(dict.fromkeys(for_one)))
    draft.note("Languages not read", regional)
    return draft


def _phrase(phrase: dict[str, Any]) -> str:
    return "".join(text(part.get("text")) for part in mappings(phrase.get("data")))


def _messages(intent: dict[str, Any], language: str) -> tuple[str, list[list[str]]]:
    """The best platform that has text messages, and the variations of each."""
    platforms: dict[str, list[list[str]]] = {platform: [] for platform in _PLATFORMS}
    for response in mappings(intent.get("responses")):
        for message in mappings(response.get("messages")):
            if text(message.get("lang")).lower() in ("", language) and not message.get("condition"):
                spoken = message.get("displayText") or message.get("textToSpeech")
                if variations := texts(message.get("speech") or spoken):
                    platform = text(message.get("platform")).lower()
                    platforms.setdefault(platform, []).append(variations)
    return next(((platform, found) for platform, found in platforms.items() if found), ("", []))
