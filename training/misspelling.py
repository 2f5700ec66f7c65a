"""Makes a text look as if a sender had typed it on a keypad."""

import re
from functools import cache

from core.text.sounds import by_ear
from core.text.wordlists import WordLists

_INNER_VOWELS = re.compile(r"\B[aeiou]")


@cache
def _foreign_words():
    return sorted({word for code in ("sw", "tn", "zu") for word in WordLists(code).sample()})


def garbled(words, random):
    """Words are spelt by ear, clipped, mistyped or left out, and an unknown one may be added."""
    share = random.choice([0.15, 0.3, 0.6])
    typed = [_misspelt(word, random) if random.random() < share else word for word in words]
    if random.random() < 0.5:
        typed.insert(random.choice([0, len(typed), random.randrange(len(typed))]), _unknown(random))
    return " ".join(typed)


def _misspelt(word, random):
    if len(word) < 4:
        return "" if word in ("a", "the", "is", "am", "to") else word
    at = random.randrange(1, len(word))
    slip = word[:at] + random.choice("aeiouklmnrst") + word[at + random.randint(0, 1) :]
    heard = by_ear(word)
    vague = re.sub("[aeiou]", lambda vowel: random.choice([vowel[0]] * 4 + ["a", "e", "i"]), heard)
    return random.choice([heard, heard, vague, vague, _INNER_VOWELS.sub("", word), slip])


def _unknown(random):
    return random.choice(_foreign_words())[: random.randint(4, 9)]
