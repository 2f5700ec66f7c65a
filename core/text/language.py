"""What is known of one language: its word lists, and its dictionary where there is one."""

from collections.abc import Callable
from pathlib import Path
from threading import RLock

from core import cache, languages
from core.text.dictionary import Dictionary, build_dictionary
from core.text.wordlists import WordLists

_MIN_STEM = 3
_MIN_FOREIGN = 4  # letters: a shorter word is as likely shorthand
_WELL_KNOWN = 1e-6

_loaded: dict[str, "Language"] = {}
_loading = RLock()


class Language(WordLists):
    """Immutable and thread-safe. With no folder and no word counts, it knows no word."""

    def __init__(self, code: str, cache_dir: Path) -> None:
        super().__init__(code)
        sources = [self.settings.get(key, "") for key in ("stemmer", "listed_words", "word_pairs")]
        self._file = f"words-{cache.key(code, sources, cache.VERSION)}.npz"
        self.dictionary = Dictionary(
            cache.load_or_build(cache_dir / self._file, lambda: build_dictionary(code, *sources))
        )
        self.words = self.dictionary.words
        self.share, self.is_word = self.dictionary.share, self.dictionary.is_word
        self.has_word_list = "listed_words" in self.settings  # so a word not on it is a slip
        if code == languages.ENGLISH:
            self.english = self
            others = (WordLists(other) for other in languages.shipped() if other != code)
            words = {word for lists in others for word in lists.sample()}
            self._is_elsewhere: Callable[[str], bool] = {
                w for w in words if len(w) >= _MIN_FOREIGN
            }.__contains__
        else:
            self.english = load_language(languages.ENGLISH, cache_dir)
            self._is_elsewhere = lambda word: self.english.share(word) > _WELL_KNOWN

    def is_foreign(self, word: str) -> bool:
        """Whether it is known as another language's word, and not as one of this."""
        is_own = self.is_word(word) or word in self.function_words or word in self.shorthand
        return not is_own and self._is_elsewhere(word)

    def stem(self, word: str) -> str:
        """The stemmer's for a counted word; any other loses the language's affixes."""
        if (stem := self.dictionary.stem(word)) != word or self.is_word(word):
            return stem
        stem = self.affixes.sub("", word)
        return stem if len(stem) >= _MIN_STEM else word

    def keep_in(self, cache_dir: Path) -> None:
        if not (cache_dir / self._file).exists():
            cache.load_or_build(cache_dir / self._file, lambda: self.dictionary.arrays)


def load_language(code: str, cache_dir: Path) -> Language:
    """Engines share each language, whose dictionary is kept in `cache_dir` for the next process."""
    with _loading:
        if code not in _loaded:
            _loaded[code] = Language(code, cache_dir)
        _loaded[code].keep_in(cache_dir)
        return _loaded[code]
