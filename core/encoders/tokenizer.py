"""A model's word pieces, prefix and pooling, from the files that sentence-transformers writes."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from core.encoders.base import MAX_TOKENS
from core.text.tokens import KEPT_WORDS

_MAX_PIECES = 24  # of one word
_E5_SETTINGS = {"prompts": {"query": "query: "}}  # its model card says so, and its files do not


class Pieces(NamedTuple):
    ids: tuple[int, ...]
    starts: list[int]  # where the pieces begin of each word that there was room for


class PieceTokenizer:
    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        settings = _json(folder / "config_sentence_transformers.json", _E5_SETTINGS)
        prefix = settings.get("prompts", {}).get("query", "")
        *self._opening, self._last = self._tokenizer.encode(prefix).ids
        pooling = _json(folder / "1_Pooling" / "config.json", {})
        self.pools_first_piece = bool(pooling.get("pooling_mode_cls_token"))
        self.fingerprint = (self._opening, self.pools_first_piece)
        self._of_word = lru_cache(maxsize=KEPT_WORDS)(self._cut)

    def pieces(self, words: Sequence[str]) -> Pieces:
        ids, starts = [*self._opening], []
        for pieces in map(self._of_word, words):
            if len(ids) + len(pieces) >= MAX_TOKENS:
                break
            starts.append(len(ids))
            ids += pieces
        return Pieces((*ids, self._last), starts)

    def _cut(self, word: str) -> list[int]:
        # A word that the tokenizer drops whole still needs a place among the vectors.
        pieces: list[int] = self._tokenizer.encode(word[:100], add_special_tokens=False).ids
        return pieces[:_MAX_PIECES] or [self._last]


def _json(path: Path, default: object) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else default
