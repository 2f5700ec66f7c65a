"""A text that senders can get, in each of its languages.

Whether it is reviewed or out of date is never stored. Each follows from the words themselves, so
no edit, merge or import can leave a mark on other words than those that it was made for.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, Self, TypeVar

from core.content.fields import described

State = Literal["missing", "outdated", "unreviewed", "reviewed"]


@dataclass(frozen=True, slots=True)
class Review:
    by: str  # who, and when
    digest: str  # of the wording that they read


@dataclass(frozen=True, slots=True, kw_only=True)
class Text:
    """The words of a text in one language, with their marks."""

    review: Review | None = None
    translates: str = ""  # of a translation: the original's body when it was written

    @property
    def body(self) -> str:
        raise NotImplementedError

    @property
    def wording(self) -> str:
        """All that a sender reads."""
        return self.body

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.wording.encode(errors="replace")).hexdigest()[:20]

    @property
    def reviewed(self) -> str:
        """Who read these very words, and when. Empty if nobody has."""
        return self.review.by if self.review and self.review.digest == self.digest else ""

    def reviewed_by(self, by: str) -> Self:
        return replace(self, review=Review(by, self.digest) if by else None)


T = TypeVar("T", bound=Text)


@dataclass(frozen=True, slots=True, kw_only=True)
class Translated(Generic[T]):
    language: str  # of the original, as an ISO 639 code
    texts: Mapping[str, T]  # by language

    @property
    def original(self) -> T:
        return self.texts[self.language]

    @property
    def languages(self) -> tuple[str, ...]:
        """The original's first."""
        return (self.language, *sorted(self.texts.keys() - {self.language}))

    def is_current(self, language: str) -> bool:
        """Whether it has a text in that language that is not out of date."""
        text = self.texts.get(language)
        return language == self.language or bool(text and text.translates == self.original.body)

    def state(self, language: str) -> State:
        if not self.is_current(language):
            return "outdated" if language in self.texts else "missing"
        return "reviewed" if self.texts[language].reviewed else "unreviewed"

    def sent(self, *languages: str) -> tuple[str, T]:
        """What a sender gets, and its language: the first that is current, or the original."""
        language = next(filter(self.is_current, languages), self.language)
        return language, self.texts[language]

    def with_text(self, language: str, text: T | None) -> Self:
        """A translation with a new body is taken to translate the original as it is now."""
        old, texts = self.texts.get(language), {**self.texts, language: text}
        new = replace(self, texts={code: one for code, one in texts.items() if one})
        return new.confirmed(language) if text and not (old and old.body == text.body) else new

    def in_language(self, language: str) -> Self:
        """With the original filed under another language, since it was under the wrong one."""
        others = {code: text for code, text in self.texts.items() if code != self.language}
        return replace(self, language=language, texts={language: self.original, **others})

    def confirmed(self, *languages: str) -> Self:
        """Those translations are right for the original as it is now."""
        texts = {
            code: replace(self.texts[code], translates=self.original.body)
            for code in languages
            if not self.is_current(code)
        }
        return replace(self, texts={**self.texts, **texts}) if texts else self


@dataclass(frozen=True, slots=True, kw_only=True)
class ShippedText(Translated[T]):
    """One that comes with Botsa, and that an operator can reword in any language."""

    shipped: Mapping[str, T] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, texts: Mapping[str, T], default: str) -> Self:
        """The original is the default language's, or else the English one."""
        language = default if default in texts else "en"
        fresh = {code: replace(text, translates="") for code, text in texts.items()}
        whole = cls(language=language, texts=fresh).confirmed(*texts)
        return replace(whole, shipped=whole.texts)

    def sent(self, *languages: str) -> tuple[str, T]:
        """Someone who cannot read the original is better served by the shipped translation."""
        known = (code for code in languages if code in self.shipped or self.is_current(code))
        language = next(known, self.language)
        is_current = self.is_current(language)
        return language, self.texts[language] if is_current else self.fallback(language)

    def fallback(self, language: str) -> T:
        """What is sent in place of a translation that is out of date."""
        return self.shipped[language]

    def reworded(self, language: str, typed: T) -> Self:
        """An empty field stands for the shipped one. The review stays, for the words it was of."""
        old, shipped = self.texts.get(language), self.shipped.get(language)
        text = replace(_filled(typed, shipped), review=old.review if old else None)
        if old and _words(old) == _words(text):
            return self
        if shipped and _words(shipped) == _words(text):  # which translates the shipped original
            text = replace(shipped, review=text.review)
            return replace(self, texts={**self.texts, language: text})
        return self.with_text(language, text if text.body or language == self.language else None)

    def own_part(self) -> Self | None:
        """What is stored. It has none of the shipped words, so that those follow each release."""
        texts = {}
        for language, text in self.texts.items():
            if shipped := self.shipped.get(language):
                same = {name: "" for name, words in _words(shipped) if getattr(text, name) == words}
                if len(same) == len(_words(text)) and text.translates == shipped.translates:
                    same["translates"] = ""
                text = replace(text, **same)  # type: ignore[arg-type]
            if text != type(text)():
                texts[language] = text
        return replace(self, texts=texts, shipped={}) if texts else None

    def with_own(self, own: Self) -> Self:
        """The original stays in the language that it had, even if the default has changed."""
        shipped = self.of(self.shipped, own.language).shipped if self.shipped else {}
        texts = {own.language: type(self.original)(), **shipped}
        for language, text in own.texts.items():
            usual = shipped.get(language)
            translates = text.translates or (usual.translates if usual else "")
            texts[language] = replace(_filled(text, usual), translates=translates)
        return replace(own, texts=texts, shipped=shipped)


def _words(text: Text) -> list[tuple[str, str]]:
    return [(name, getattr(text, name)) for name in described(type(text))]


def _filled(text: T, shipped: T | None) -> T:
    empty = (name for name, words in _words(text) if not words)
    return replace(text, **{name: getattr(shipped, name) for name in empty}) if shipped else text
