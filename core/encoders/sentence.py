"""A BERT sentence encoder under ONNX Runtime, whose upper layers may have an adapter."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from functools import lru_cache
from pathlib import Path
from typing import Self
from uuid import uuid4

import numpy as np
from numpy.typing import ArrayLike

from core import cache
from core.encoders.base import Encoding, Floats, WordEncoder, unit
from core.encoders.bert import Bert
from core.encoders.tokenizer import PieceTokenizer
from core.errors import SetupError

EXTRA_FOLDER = "extra"
_UPPER_LAYERS = 4  # an adapter on all twelve learns no more
_RECENT_TEXTS = 16  # the check for emergencies and the matcher often encode the same words
_KEPT_GRAPHS = 6
_BACKGROUND = Path(__file__).with_name("background.txt")  # model-written, on no one subject


class Encoder(WordEncoder):
    def __init__(self, folder: Path, threads: int = 1) -> None:
        """The folder has config.json, tokenizer.json and model.safetensors.

        More `threads` encode one text sooner.
        """
        self._folder, self._threads = folder, threads
        with _explained(folder):
            self.model, self.tokenizer = Bert(folder), PieceTokenizer(folder)
        self.fingerprint = cache.key(self.model.checksum, self.tokenizer.fingerprint)
        self.size, self.is_adapted = self.model.size, False
        self.upper_layers = range(max(self.model.depth - _UPPER_LAYERS, 1), self.model.depth)
        lower = self._session(range(self.upper_layers.start), {})
        self.lower_states = lru_cache(maxsize=_RECENT_TEXTS)(lambda ids: lower([ids]))
        self._states = self._upper_states({})
        texts = _BACKGROUND.read_text(encoding="utf-8").splitlines()
        self.mean: Floats = np.mean([self.encode(text.split()).whole for text in texts], axis=0)
        self.adapted = lru_cache(self._adapted)
        self._open_extra = lru_cache(lambda: Encoder(folder / EXTRA_FOLDER, threads))

    def encode(self, words: Sequence[str]) -> Encoding:
        ids, starts = self.tokenizer.pieces(words)
        states = self._states(ids)
        whole = states[0] if self.tokenizer.pools_first_piece else states.sum(axis=0)
        vectors = np.add.reduceat(states[:-1], starts) if starts else states[:0]
        return Encoding(words[: len(starts)], unit(vectors), unit(whole))

    def centred(self, vectors: Floats) -> Floats:
        return unit(vectors - self.mean)

    @property
    def with_extra(self) -> tuple["Encoder", ...]:
        """Itself and any model in its EXTRA_FOLDER. Two models make different mistakes."""
        # A download writes this file last, and another process may finish it at any time.
        is_there = (self._folder / EXTRA_FOLDER / "model.safetensors").is_file()
        return (self, self._open_extra()) if is_there else (self,)

    def _adapted(self, file: Path) -> Self:
        """A copy that shares the lower layers. An adapter for another model changes nothing."""
        if (adapter := cache.load(file)) is None:
            raise SetupError(f"{file} is missing or damaged. Install Botsa again.")
        if cache.unpack(adapter["encoder"]) != [self.fingerprint]:
            return self
        other = copy(self)
        other.fingerprint = cache.key(self.fingerprint, cache.checksum(file))
        other.is_adapted, other._states = True, other._upper_states(adapter)
        return other

    def _upper_states(self, adapter: cache.Arrays) -> Callable[[tuple[int, ...]], Floats]:
        upper = self._session(self.upper_layers, adapter)
        return lru_cache(maxsize=_RECENT_TEXTS)(lambda ids: upper(self.lower_states(ids))[0])

    def _session(self, layers: range, adapter: cache.Arrays) -> Callable[[ArrayLike], Floats]:
        # By default the library reports to its maker and stores a device id, from its import on.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = self._threads, 1
        # Each session has its own threads, which must not spin on the cores that the next needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        with _explained(self._folder):
            graph = self._graph(layers, adapter)
            session = onnxruntime.InferenceSession(
                graph,
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        return lambda inputs: session.run(None, {"input": inputs})[0]

    def _graph(self, layers: range, adapter: cache.Arrays) -> Path | bytes:
        """Built once, or at each start where the folder is read-only."""
        path = self._folder / f"layers-{cache.key(self.fingerprint, layers, cache.VERSION)}.onnx"
        graph = None if path.is_file() else self.model.graph(layers, adapter)
        partial = path.with_name(f"{uuid4().hex}.part")
        with suppress(OSError), ExitStack() as cleanup:
            cleanup.callback(partial.unlink, missing_ok=True)  # the disk may fill
            if graph:
                partial.write_bytes(graph)
                partial.replace(path)
            cache.prune(path, "layers-*.onnx", _KEPT_GRAPHS)
        return graph or path


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the libraries have no exception class in common
        raise SetupError(
            f"The sentence encoder in {folder} cannot be read ({error}). "
            "Delete the folder's files and fetch them again."
        ) from error
