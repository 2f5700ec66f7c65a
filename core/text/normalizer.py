"""SMS language into standard spelling: the likeliest words, given what was typed."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

from core import cache
from core.text.language import Language
from core.text.language_model import START, LanguageModel, count_words
from core.text.lexicon import Lexicon, Rewriter
from core.text.parts import Words, essence
from core.text.shorthand_speller import ShorthandSpeller
from core.text.speller import Candidate, Speller
from core.text.tokens import ParsedText, Phrase, parse

_BACKGROUND_WEIGHT = 0.25
_CAREFUL_WRITER_COST = 4.0
_SEARCHED = 80  # tokens at once: the search's time grows with their square
_MAX_RESPELT = 160  # tokens of one text: bounds the time that a huge one takes


class Normalizer:
    """Immutable and thread-safe."""

    def __init__(self, arrays: cache.Arrays, lexicon: Lexicon, language: Language) -> None:
        self.arrays, self.language = arrays, language
        self.model = LanguageModel(arrays, language)
        fixed = {term[0] for term in lexicon.terms if len(term) == 1}
        fixed |= {standard[0] for standard in lexicon.spellings.values() if len(standard) == 1}
        speller = Speller if language.has_word_list else ShorthandSpeller
        self._speller = speller(self.model, self.model.foreign | fixed)
        self._spellings = Rewriter(lexicon.spellings)
        self._synonyms = Rewriter(
            {
                _spelt_out(other, language): _spelt_out(main, language)
                for other, main in lexicon.synonyms.items()
            }
        )

    @classmethod
    def build(
        cls,
        texts: Iterable[str],
        lexicon: Lexicon | None = None,
        *,
        language: Language,
        background: Iterable[str] = (),
    ) -> Self:
        """Prefers the words of `texts`, and less strongly those of `background`."""
        lexicon = lexicon or Lexicon()
        respell = Rewriter(lexicon.spellings).rewrite
        listed = {*lexicon.terms, *lexicon.spellings.values(), *chain(*lexicon.synonyms.items())}
        weighted = chain(
            (
                (_spelt_out(respell(sentence), language), weight)
                for group, weight in ((texts, 1.0), (background, _BACKGROUND_WEIGHT))
                for text in group
                for sentence in _typed(parse(text), language)
            ),
            ((_spelt_out(phrase, language), 1.0) for phrase in sorted(listed)),
        )
        return cls(count_words(weighted, language), lexicon, language)

    def normalize(self, text: str) -> str:
        """Lower-case words between single spaces, with contractions spelt out ("do not")."""
        return " ".join(chain.from_iterable(self.sentences(parse(text))))

    def essence(self, text: str) -> Words:
        """Its normalised words, without greetings and thanks."""
        return essence(self.sentences(parse(text)), self.language)

    def sentences(self, text: ParsedText, room: int = _MAX_RESPELT) -> list[Words]:
        """Only the first `room` tokens are respelt."""
        typed = [
            self._joined(self._spellings.rewrite(tokens)) for tokens in _typed(text, self.language)
        ]
        careful = all(map(self._speller.is_sound, chain.from_iterable(typed)))
        normalized = []
        for tokens in typed:
            respelt, words = tokens[:room], []
            for start in range(0, len(respelt), _SEARCHED):
                words += self._likeliest(respelt[start : start + _SEARCHED], careful)
            words += _spelt_out(tokens[room:], self.language)
            normalized.append(self._synonyms.rewrite(self._spellings.rewrite(words)))
            room = max(0, room - len(tokens))
        return normalized

    def _joined(self, tokens: list[str]) -> list[str]:
        """Mends "pass word" where the FAQ says "password" and never the two apart."""
        if not self.language.has_word_list:  # the two may well be words
            return tokens
        counts, joined = self.model.counts, tokens[:1]
        for token in tokens[1:]:
            whole = joined[-1] + token
            if whole in counts and self._belong_together(joined[-1], token):
                joined[-1] = whole
            else:
                joined.append(token)
        return joined

    def _belong_together(self, first: str, second: str) -> bool:
        model = self.model
        if first in self.language.shorthand or second in self.language.shorthand or first.isdigit():
            return False
        apart = model.cost(START, first, model.share(first))
        apart += model.cost(first, second, model.share(second))
        return model.cost(START, first + second, model.share(first + second)) + 3.0 < apart

    def _likeliest(self, tokens: Sequence[str], careful: bool) -> list[str]:
        """Viterbi's search over each token's candidates."""
        cost_after = self.model.cost
        paths: dict[str, tuple[float, Phrase]] = {START: (0.0, ())}  # by last word
        for token in tokens:
            candidates = self._speller.candidates(token)
            if len(candidates) == len(paths) == 1:
                ((_, words),) = paths.values()
                paths = {candidates[0].words[-1]: (0.0, words + candidates[0].words)}
                continue
            extended: dict[str, tuple[float, Phrase]] = {}
            for candidate in candidates:
                first, share = candidate.words[0], candidate.shares[0]
                cost, words = min(
                    (so_far + cost_after(last, first, share), words)
                    for last, (so_far, words) in paths.items()
                )
                cost += self._inner_cost(candidate)
                if careful and first != token:
                    cost += _CAREFUL_WRITER_COST
                last = candidate.words[-1]
                if last not in extended or cost < extended[last][0]:
                    extended[last] = (cost, words + candidate.words)
            paths = extended
        return list(min(paths.values())[1])

    def _inner_cost(self, candidate: Candidate) -> float:
        words, shares, cost = candidate
        for at in range(1, len(words)):
            cost += self.model.cost(words[at - 1], words[at], shares[at])
        return cost


def _typed(text: ParsedText, language: Language) -> Sequence[Sequence[str]]:
    """With one way to write each letter, and with elided words set apart: "j'ai" is "j ai"."""
    found: Sequence[Sequence[str]] = text.sentences
    if language.letters:
        found = [[token.translate(language.letters) for token in tokens] for tokens in found]
    if language.elided:
        found = [[w for token in tokens for w in _apart(token, language)] for tokens in found]
    return found


def _apart(token: str, language: Language) -> list[str]:
    first, _, rest = token.partition("'")
    return [first, rest] if rest and first in language.elided else [token]


def _spelt_out(tokens: Iterable[str], language: Language) -> Phrase:
    """Contractions in full, so that "can't" and "can not" count as the same words."""
    words: list[str] = []
    for token in tokens:
        if ("'" in token or token == "cannot") and token in language.shorthand:
            words += next(iter(language.shorthand[token]))
        else:
            words.append(token)
    return tuple(words)
