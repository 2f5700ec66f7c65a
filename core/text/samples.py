"""What language detection learns from before it sees an FAQ."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from core import cache, languages
from core.text.language import load_language
from core.text.profiles import Profile, build_profiles, counted
from core.text.tokens import is_spelt, spelt_words, unaccented
from core.text.wordlists import WordLists

_COUNTED = 800  # words of a language that is only recognised
_COUNTED_WITH_FOLDER = 8_000
_SPELLINGS = 4_000
_POOLED = (150, 4)  # words of each language in "any other language": a sharp and a vague profile
_BORROWED = 2e-6  # in English: names and abbreviations, which its word list lacks
_LISTED_SHARE = 2e-4
_INNER_VOWELS = re.compile(r"(?<=.)[aeiou]")
_DATA = (
    *("languages/others.txt", "languages/*/language.toml"),
    *("languages/*/shorthand.txt", "languages/*/emergencies/*.txt"),
)


def shipped_profiles(texts: Mapping[str, Sequence[str]], cache_dir: Path) -> cache.Arrays:
    """`texts` are further samples, by language."""
    path = cache_dir / f"profiles-{cache.key(cache.data_version(*_DATA), texts)}.npz"
    arrays = cache.load_or_build(path, lambda: build_profiles(_profiles(texts, cache_dir)))
    cache.prune(path, "profiles-*.npz", 4)
    return arrays


def sample_profile(code: str, words: Iterable[str], cache_dir: Path) -> Profile:
    """Borrowed words are left out, or "viral load" would count as Swahili."""
    if code == languages.ENGLISH:
        return counted(code, words)
    english, own = load_language(languages.ENGLISH, cache_dir), WordLists(code).function_words

    def is_own(word: str) -> bool:
        if word in own or (len(word) < 3 and not own):
            return True
        return not english.is_word(word) and english.share(word) < _BORROWED

    return counted(code, filter(is_own, words))


def relatives() -> dict[str, str]:
    """For a language with a small sample, the near relative whose words it may share."""
    return {codes[0]: codes[1] for codes, _ in _others() if len(codes) > 1}


def _profiles(texts: Mapping[str, Sequence[str]], cache_dir: Path) -> Iterator[Profile]:
    from wordfreq import available_languages

    profiles = [counted(codes[0], spelt_words(sample)) for codes, sample in _others()]
    folders = languages.shipped()
    for code, file in sorted(available_languages("small").items()):
        if code != languages.ENGLISH:
            size = _COUNTED_WITH_FOLDER if code in folders else _COUNTED
            shares = _with_unaccented(dict(islice(_word_counts(file), size)))
            profiles.append(Profile(code, shares, list(shares)[:_SPELLINGS]))
    for code in folders:
        words = WordLists(code).sample() + spelt_words(" ".join(texts.get(code, ())))
        if len(set(words)) > _COUNTED or code not in available_languages("small"):
            profiles.append(sample_profile(code, words, cache_dir))
    yield from profiles
    yield _english(cache_dir)
    for size in _POOLED:
        pool = chain.from_iterable(islice(profile.spellings, size) for profile in profiles)
        yield Profile(languages.UNKNOWN, {}, pool)


def _english(cache_dir: Path) -> Profile:
    """As it is texted, too: in shorthand, and with vowels left out."""
    english = load_language(languages.ENGLISH, cache_dir)
    shares = {word: 0.7 * english.share(word) for word in english.words}
    common = sorted(shares, key=shares.__getitem__, reverse=True)[:_SPELLINGS]
    shortened = []
    for word in common:
        for form in (_INNER_VOWELS.sub("", word), _INNER_VOWELS.sub("", word, 1)):
            shares[form] = shares.get(form, 0.0) + 0.02 * english.share(word)
            shortened.append(form)
    for form in (*english.shorthand, *english.courtesy_words):
        shares[form] = shares.get(form, 0.0) + _LISTED_SHARE
    return Profile(english.code, shares, [*common, *shortened[::3]])


def _word_counts(file: str) -> Iterator[tuple[str, float]]:
    """The commonest first. wordfreq's other readers would keep every list in memory."""
    from wordfreq import cB_to_freq, read_cBpack

    for rank, words in enumerate(read_cBpack(file)):
        yield from ((word, cB_to_freq(-rank)) for word in words if is_spelt(word))


def _with_unaccented(shares: Mapping[str, float]) -> dict[str, float]:
    both: dict[str, float] = {}
    for word, share in shares.items():
        for form in (word, unaccented(word)):
            both[form] = both.get(form, 0.0) + share / 2
    return both


def _others() -> list[tuple[list[str], str]]:
    text = (languages.FOLDER / "others.txt").read_text(encoding="utf-8")
    sections = (section.split("]", 1) for section in text.split("\n[")[1:])
    return [(codes.split(), sample) for codes, sample in sections]
