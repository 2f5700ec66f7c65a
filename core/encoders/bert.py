"""A BERT model's safetensors, and 8-bit ONNX graphs of its layers, made without PyTorch."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import cache
from core.encoders.base import MAX_TOKENS, Floats

# The matrices of a layer.
QUERY, KEY, VALUE = (f"attention.self.{name}" for name in ("query", "key", "value"))
ATTENDED, WIDENED, NARROWED = "attention.output.dense", "intermediate.dense", "output.dense"
ATTENTION_NORM, OUTPUT_NORM = "attention.output.LayerNorm", "output.LayerNorm"
_WEIGHT_LEVELS = 63  # with all 127, sums of products overflow on processors without VNNI
_CONTRIB = "com.microsoft"
_INPUT = "input"


class Bert:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        kind = (config.get("model_type"), config.get("hidden_act"))
        if kind != ("bert", "gelu"):
            raise ValueError(f"it must be a BERT model with GELU, and config.json says {kind}")
        self.path = folder / "model.safetensors"
        self.checksum = cache.checksum(self.path)
        self.size: int = config["hidden_size"]
        self.depth: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.epsilon: float = config["layer_norm_eps"]

    def tensors(self, prefix: str) -> dict[str, Floats]:
        """Those whose names begin so, by the rest of the name."""
        from safetensors import safe_open

        with safe_open(self.path, "numpy") as file:
            names = file.keys()
            return {
                name.partition(prefix)[2]: file.get_tensor(name).astype(np.float32, copy=False)
                for name in names
                if name.removeprefix("bert.").startswith(prefix)
            }

    def layer(self, number: int) -> dict[str, Floats]:
        return self.tensors(f"encoder.layer.{number}.")

    def graph(self, layers: range, adapter: cache.Arrays) -> bytes:
        """From layer 0 it takes piece ids, or else states. A low-rank adapter is merged in."""
        graph = _Graph(self)
        states = _INPUT if layers.start else graph.embeddings(self.tensors("embeddings."))
        for number in layers:
            weights = self.layer(number)
            for name, up in cache.part(f"up.{number}", adapter).items():
                change = up.astype("f") @ adapter[f"down.{number}.{name}"].astype("f")
                weights[f"{name}.weight"] = weights[f"{name}.weight"] + change
            states = graph.layer(states, weights)
        return graph.serialized(states, takes_ids=not layers.start)


class _Graph:
    """For texts of one length, so it needs no attention mask."""

    def __init__(self, model: Bert) -> None:
        import onnx

        self._onnx, self._model = onnx, model
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embeddings(self, weights: Mapping[str, Floats]) -> str:
        table = weights["word_embeddings.weight"]
        scales = np.abs(table).max(axis=1, keepdims=True) / 127 + 1e-12
        rounded = self._node("Gather", np.rint(table / scales).astype(np.int8), _INPUT)
        floats = self._node("Cast", rounded, to=self._onnx.TensorProto.FLOAT)
        words = self._node("Mul", floats, self._node("Gather", scales, _INPUT))
        places = weights["position_embeddings.weight"][None, :MAX_TOKENS]
        places = places + weights["token_type_embeddings.weight"][0]
        length = self._node("Shape", _INPUT, start=1)
        used = self._node("Slice", places, np.array([0]), length, np.array([1]))
        return self._norm(words, used, weights, "LayerNorm")

    def layer(self, states: str, weights: Mapping[str, Floats]) -> str:
        parts = [self._linear(states, weights, name) for name in (QUERY, KEY, VALUE)]
        heads = self._model.heads
        attended = self._node("MultiHeadAttention", *parts, domain=_CONTRIB, num_heads=heads)
        attended = self._linear(attended, weights, ATTENDED)
        states = self._norm(attended, states, weights, ATTENTION_NORM)
        wide = self._node("Gelu", self._linear(states, weights, WIDENED), domain=_CONTRIB)
        return self._norm(self._linear(wide, weights, NARROWED), states, weights, OUTPUT_NORM)

    def serialized(self, output: str, *, takes_ids: bool) -> bytes:
        helper, types = self._onnx.helper, self._onnx.TensorProto
        ids = (types.INT64, ["texts", "pieces"])
        states = (types.FLOAT, ["texts", "pieces", self._model.size])
        inputs = [helper.make_tensor_value_info(_INPUT, *(ids if takes_ids else states))]
        outputs = [helper.make_tensor_value_info(output, *states)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=versions).SerializeToString()  # type: ignore[no-any-return]

    def _linear(self, states: str, weights: Mapping[str, Floats], name: str) -> str:
        matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        scales = np.abs(matrix).max(axis=1) / _WEIGHT_LEVELS + 1e-12
        inputs = (states, np.rint(matrix.T / scales).astype(np.int8), scales, "", bias)
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_CONTRIB)

    def _norm(self, states: str, skip: str, weights: Mapping[str, Floats], name: str) -> str:
        # The fused SkipLayerNormalization is far slower: it would add half to a text's time.
        summed = self._node("Add", states, skip)
        inputs = (summed, weights[f"{name}.weight"], weights[f"{name}.bias"])
        return self._node("LayerNormalization", *inputs, epsilon=self._model.epsilon)

    def _node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name
