"""Words a category's safety text for the sender's situation and language."""

from functools import cache

from core.text.tokens import spelt_words
from core.text.wordlists import WordLists
from core.urgent.categories import REPLY_KEYS, Category
from core.urgent.sources import shipped_wording, was_shipped
from core.verdict import SafetyText

_TELLING_WORDS = 3


def safety_text(category: Category, situation: str, language: str) -> SafetyText:
    """The operator's wording comes first. What they left as shipped is the latest shipped text."""
    own = _own(category, situation, "")
    translated = _own(category, situation, f"_{language}")
    shipped = _shipped(category, situation, language)
    if language == "en" or not shipped or _is_written_in(language, " ".join(own.values())):
        texts = _shipped(category, situation, "en") | shipped | own | translated
    elif translated:
        texts = shipped | translated
    else:
        # The sender may not read the operator's language, but its local directions must get there.
        texts = shipped | {"advice": " ".join([shipped["advice"], *own.values()]).strip()}
    worded_in = language if shipped or "action" in translated else "en"
    return SafetyText(category.name, texts["action"], texts["advice"], worded_in, situation)


def _own(category: Category, situation: str, suffix: str) -> dict[str, str]:
    texts = {}
    for key in REPLY_KEYS:
        general = category.wording.get(("", key + suffix))
        if general is not None and not _is_shipped(category, key, general):
            texts[key] = general
        if situation and (situation, key + suffix) in category.wording:
            texts[key] = category.wording[situation, key + suffix]
    return texts


@cache
def _is_written_in(language: str, wording: str) -> bool:
    """By counting known words, so that it works without any model. In doubt, it is not."""
    words = set(spelt_words(wording))
    if len(words) < _TELLING_WORDS:
        return False
    own, english = (words.intersection(WordLists(code).sample()) for code in (language, "en"))
    return 3 * len(own) >= len(words) and len(own) > len(english)


def _is_shipped(category: Category, key: str, text: str) -> bool:
    if category.built_in is None:
        return False
    return text == shipped_wording("en")[category.built_in][key] or was_shipped(text)


def _shipped(category: Category, situation: str, language: str) -> dict[str, str]:
    subject = shipped_wording(language).get(category.built_in or "", {})
    texts = subject | subject.get(situation, {})
    return {key: texts[key] for key in REPLY_KEYS if key in texts}
