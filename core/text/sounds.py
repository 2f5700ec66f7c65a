"""How likely a word is to be typed a certain way. Costs are negative log probabilities."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA, Indel

from core.text.tokens import KEPT_WORDS

VOWELS = frozenset("aeiou")
MIN_SOUNDS = 3  # fewer fit too many words

_ANY_CHANGE = 1.5
_SWAP = 3.5
_BY_EAR, _MISHEARD = 3.5, 1.0
_SOUNDS = {
    **{"ph": "f", "ck": "k", "qu": "kw", "q": "k", "x": "ks", "z": "s", "wh": "w", "wr": "r"},
    **{"tion": "shon", "sion": "shon", "ight": "ite", "ough": "o", "augh": "of", "ould": "ud"},
    **{"ee": "i", "ea": "i", "oo": "u", "y": "i", "ce": "se", "ci": "si", "cy": "si", "c": "k"},
    **{"ch": "ch", "dg": "j"},
}
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
# English spelling into the sounds of African Englishes, in order: five vowels, "d" for "th", and
# "r" only before a vowel. "I" is the vowel of "time", and "C" is any consonant.
_RULES = {
    **{"^kn": "n", "^wr": "r", "wh": "w", "ph": "f", "ck|q(?!u)": "k", "qu": "kw", "x": "ks"},
    "o(?=ther|ney|nth)": "a",  # mother
    **{"s?[st]ion": "shon", "ture": "cha", "tch": "ch", "th": "d"},
    "z|c(?=[eiy])": "s",  # cell
    "c(?!h)": "k",  # cure
    "dg|(?<=.)g(?=[ey])": "j",  # urgent
    "(?<=..in)g$|(?<=m)b$": "",  # itching, womb
    "eigh": "e",  # weight
    "[ao]ugh|(?<!e)a(?=l[kl])": "o",  # daughter, talk
    "ould": "ud",  # should
    "igh|ig(?=n)|(?<=C)y(?=C)": "I",  # night, sign, type
    "ire(?=[sd]?$)": "Ia",  # tired
    "ure(?=[sd]?$)": "ua",  # cured
    "(?<![aeiou])a(?=Ce[sd]?$)": "e",  # safe
    "(?<![aeiou])i(?=Ce[sd]?$)": "I",  # wife
    "(?<=.C)(le|[ae]l)(?=s?$)": "o",  # needle
    "(?<=..C)e(?=d?$)|(?<=..[^aeiousjh])e(?=s$)": "",  # nurse, takes
    r"(ea|ee)r(?!\w*[aeiou])": "ia",  # year
    "(?<=w)or|[eiu]r(?![aeiouyr])|(?<=...)ou?r(?=s?$)": "a",  # work, birth, doctor
    "(?<=[aeou])r(?![aeiouyrI])": "",  # start
    "ee|ea(?=.)|ie|e?y$": "i",  # feel, treat, baby
    "(?<![aeo])u(?=CC|C$)": "a",  # drug
    **{"oo|ew": "u", "oa|ow$": "o", "o[uw]": "au", "a[iy]|e[iy]": "e", "I": "ai", r"(.)\1+": r"\1"},
}
_PRONUNCIATION = [(re.compile(rule.replace("C", "[^aeiouyI]")), to) for rule, to in _RULES.items()]
_TIME_VOWEL = re.compile("a[iy]")
_UNSOUNDED = re.compile(r"[aeiou]|(?<=.)[hw]")
_TION = re.compile(r"(?<=\w\w)t[io]?n")
_BARE_C = re.compile(r"c(?![aeiouyhk])")
_REPEATS = re.compile(r"(.)\1+")


@lru_cache(maxsize=KEPT_WORDS)
def by_ear(word: str) -> str:
    """The word as it is spelt by sound: "doctor" and "dokta" come out alike."""
    for spelling, sound in _PRONUNCIATION:
        word = spelling.sub(sound, word)
    return word


def typed_sounds(typed: str) -> set[str]:
    """How a token may be meant to sound: "ai" as in "pain", or as in "sain" for "sign"."""
    return {by_ear(typed), by_ear(_TIME_VOWEL.sub("igh", typed))}


def consonants(sounds: str) -> str:
    return _UNSOUNDED.sub("", sounds)


def _hearing_cost(word: str, typed: str) -> float:
    """The cost of typing the word by ear as this token, whose vowels are then all there."""
    sounds = by_ear(word)
    return _BY_EAR + min(
        _edit_cost(sounds, one) + _MISHEARD * abs(len(sounds) - len(one))
        for one in typed_sounds(typed)
    )


def skeleton(word: str) -> str:
    """The consonant sounds, which most respellings keep."""
    sounds = _SOUND.sub(lambda letters: _SOUNDS[letters[0]], word).replace("ch", "k")
    return _REPEATS.sub(r"\1", _UNSOUNDED.sub("", sounds))


def skeletons(typed: str) -> list[str]:
    """Those that the word may have, as a vowel left out can change a sound: "srfc", "infctn"."""
    restored = _TION.sub("tion", typed)
    soft = [f"{restored[: c.end()]}e{restored[c.end() :]}" for c in _BARE_C.finditer(restored)]
    return list(dict.fromkeys(map(skeleton, [typed, restored, *soft[:3]])))


@lru_cache(maxsize=KEPT_WORDS)
def typing_cost(word: str, typed: str) -> float:
    cost = _edit_cost(word, typed)
    if cost > _SWAP and OSA.distance(word, typed) == 1 and sorted(word) == sorted(typed):
        cost = _SWAP
    cost += _ANY_CHANGE
    is_audible = len(by_ear(word)) >= MIN_SOUNDS
    return min(cost, _hearing_cost(word, typed)) if is_audible and cost > _BY_EAR + 1 else cost


def _edit_cost(word: str, typed: str) -> float:
    if len(typed) >= 3 and len(word) > len(typed) + 1 and word.startswith(typed):
        return _gap_cost(typed[-1], word[len(typed) :], "", "")
    cost = 0.0
    in_word = in_typed = 0
    for start, typed_start, size in Indel.editops(word, typed).as_matching_blocks():
        if start > in_word or typed_start > in_typed:
            before, after = word[in_word - 1 : in_word], word[start : start + 1]
            cost += _gap_cost(before, word[in_word:start], typed[in_typed:typed_start], after)
        in_word, in_typed = start + size, typed_start + size
    return cost


@lru_cache(maxsize=KEPT_WORDS)
def _gap_cost(before: str, missing: str, extra: str, after: str) -> float:
    """The cost of typing `extra` in place of `missing`, between two letters (empty at the ends)."""
    dropped = 0.0
    for previous, letter, following in zip(
        [before, *missing], missing, [*missing[1:], after], strict=False
    ):
        if letter in VOWELS:
            dropped += 0.7 if previous else 3.0
        elif letter == previous or (letter == following and len(missing) == 1):
            dropped += 0.8
        else:
            dropped += (2.2 if letter in "hwy" else 4.0) if previous else 7.0
    if not after and not extra:  # clipped
        return min(dropped, 3.6 + 0.3 * len(missing))
    added = sum(2.5 if c in (before, after) else 5.0 if c in VOWELS else 6.5 for c in extra)
    if missing and extra:
        if VOWELS.issuperset(missing + extra):
            return 2.2 + 0.6 * len(missing) + 1.0 * len(extra)
        if (missing, extra) in (("th", "d"), ("th", "f"), ("l", "r"), ("r", "l"), ("w", "v")):
            return 4.0  # accents that are written as they sound
        if len(missing) == len(extra) == 1:
            return 6.5 if before else 8.0
    return dropped + added
