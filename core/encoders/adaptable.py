"""A sentence encoder whose last layers can be trained on one FAQ."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import uuid4
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders.base import Encoding, Floats, WordEncoder
from core.encoders.bert import Bert
from core.encoders.runtime import TextFormat, open_session, reading

_TRAINED_LAYERS = 4  # all twelve learn no more, and take three times as long
_SAMPLED_BYTES = 4 << 20


class AdaptableEncoder:
    """The lower layers, which all FAQs share. Each index holds its own upper layers."""

    def __init__(self, folder: Path, threads: int = 1, *, adapts: bool = True) -> None:
        """The folder has a BERT model's config.json, tokenizer.json and model.safetensors."""
        self._folder, self._threads = folder, threads
        self.adapts = adapts  # whether an FAQ that has no adapter yet gets one
        with reading(folder):
            self.model, self.format = Bert(folder), TextFormat(folder)
            self.fingerprint = cache.key(_sample(self.model.path), self.format.fingerprint)
            depth = self.model.depth
            self.trained_layers = range(max(depth - _TRAINED_LAYERS, 1), depth)
            self._session = open_session(self._lower_graph(), threads)

    def states(self, ids: NDArray[np.int64]) -> Floats:
        """What the upper layers read."""
        return self._session.run(None, {"input_ids": ids})[0]  # type: ignore[no-any-return]

    def training_inputs(
        self, texts: Sequence[Sequence[str]]
    ) -> tuple[dict[int, NDArray[np.float16]], Floats]:
        """By each text's place: its states, and its vector before any training."""
        upper = open_session(self.upper_graph({}), self._threads)
        inputs, vectors = {}, np.zeros((len(texts), self.model.size), np.float32)
        for place, text, states in self.format.run(self.states, texts):
            inputs[place] = states.astype(np.float16)
            outputs = upper.run(None, {"input": states[None]})[0][0]
            vectors[place] = self.format.pool(text, outputs).whole
        return inputs, vectors

    def upper_graph(self, adapter: cache.Arrays) -> bytes:
        """The upper layers with a low-rank adapter merged in. An empty one changes nothing."""
        changes = {}
        for key in cache.part("up", adapter):
            layer, _, name = key.partition(".")
            up, down = (adapter[f"{side}.{key}"].astype("float32") for side in ("up", "down"))
            changes[int(layer), name] = up @ down
        with reading(self._folder):
            return self.model.graph(self.trained_layers, changes)

    def completed(self, upper_graph: bytes) -> WordEncoder:
        return _Completed(self, upper_graph, self._threads)

    def _lower_graph(self) -> Path | bytes:
        """Built once, or at each start where the folder is read-only."""
        key = cache.key(self.fingerprint, self.trained_layers, cache.VERSION)
        path = self._folder / f"lower-{key}.onnx"
        if path.is_file():
            return path
        graph = self.model.graph(range(self.trained_layers.start))
        with suppress(OSError):
            partial = path.with_name(f"{uuid4().hex}.part")
            partial.write_bytes(graph)
            partial.replace(path)
            cache.prune(path, "lower-*.onnx", keep=2)
            return path
        return graph


class _Completed(WordEncoder):
    def __init__(self, lower: AdaptableEncoder, upper_graph: bytes, threads: int) -> None:
        self._lower, self._session = lower, open_session(upper_graph, threads)
        self.fingerprint = cache.key(lower.fingerprint, crc32(upper_graph))
        self.size = lower.model.size

    def read(self, words: Sequence[str]) -> Encoding:
        text = self._lower.format.pieces(words)
        return self._lower.format.pool(text, self._states(text.ids[None])[0])

    def read_all(self, texts: Sequence[Sequence[str]]) -> list[Encoding]:
        return self._lower.format.encodings(self._states, texts)

    def _states(self, ids: NDArray[np.int64]) -> Floats:
        return self._session.run(None, {"input": self._lower.states(ids)})[0]  # type: ignore[no-any-return]


def _sample(path: Path) -> tuple[int, int]:
    """Tells models apart without reading a large file at each start."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - _SAMPLED_BYTES, 0))
        return size, crc32(file.read(_SAMPLED_BYTES))
