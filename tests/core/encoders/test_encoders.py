import json
import os
from pathlib import Path

import numpy as np
import pytest
from core.encoders.lora import LoraTrainer

from core.encoders import AdaptableEncoder, Encoder, unit
from core.encoders.bert import Bert
from core.errors import SetupError

TEXTS = [["ripe", "red", "apples"], ["pear"], ["green", "pears", "zebra"]]


def completed(folder):
    encoder = AdaptableEncoder(folder)
    return encoder.completed(encoder.upper_graph({}))


def moved_trainer(encoder):
    trainer, random = LoraTrainer(encoder), np.random.default_rng(1)
    for array in trainer.adapter.values():
        array += random.normal(0, 0.1, array.shape)
    states = encoder.training_inputs(TEXTS)[0]
    return trainer, [states[place] for place in range(len(TEXTS))]


def test_each_word_gets_a_vector_alone_or_in_a_batch(tiny_model):
    encoder = completed(tiny_model)
    for words, batched in zip(TEXTS, encoder.read_all(TEXTS), strict=True):
        alone = encoder.read(words)
        assert alone.vectors.shape == batched.vectors.shape == (len(words), encoder.size)
        assert alone.whole @ batched.whole > 0.99
    assert len(encoder.read(["pears"] * 500).words) == 63


def test_the_graph_and_the_trainer_compute_the_same_adapted_model(tiny_model):
    encoder = AdaptableEncoder(tiny_model)
    trainer, states = moved_trainer(encoder)
    vectors, texts = unit(trainer.forward(states)[0]), [" ".join(words) for words in TEXTS]
    adapted = encoder.completed(encoder.upper_graph(trainer.adapter))
    assert np.vecdot(vectors, adapted.encode(texts)).min() > 0.995
    assert np.vecdot(vectors, completed(tiny_model).encode(texts)).min() < 0.98


def test_gradients_agree_with_finite_differences(tiny_model):
    trainer, states = moved_trainer(AdaptableEncoder(tiny_model))
    vectors, backward = trainer.forward(states)
    direction = np.random.default_rng(2).standard_normal(vectors.shape, np.float32)
    backward(direction)
    assert trainer.gradients.keys() == trainer.adapter.keys()
    for name, gradient in trainer.gradients.items():
        step, ends = 0.005 * gradient / np.linalg.norm(gradient), []
        for change in (step, -2 * step):
            trainer.adapter[name] += change
            ends.append((trainer.forward(states)[0] * direction).sum())
        trainer.adapter[name] += step
        assert (ends[0] - ends[1]) / 2 == pytest.approx((gradient * step).sum(), rel=0.02), name


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config_sentence_transformers.json", {"prompts": {"query": "query "}}),
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}),
    ],
)
def test_prefix_and_pooling_come_from_the_folder(tiny_model, file, content):
    plain = completed(tiny_model)
    (tiny_model / file).parent.mkdir(exist_ok=True)
    (tiny_model / file).write_text(json.dumps(content))
    changed = completed(tiny_model)
    assert changed.fingerprint != plain.fingerprint
    assert changed.read(TEXTS[0]).whole @ plain.read(TEXTS[0]).whole < 0.99
    assert len(changed.read(["pear"]).vectors) == 1


def test_an_onnx_model_may_have_any_width_and_fewer_inputs(tiny_model):
    model = Bert(tiny_model)
    (tiny_model / "onnx").mkdir()
    (tiny_model / "onnx/model_quantized.onnx").write_bytes(model.graph(range(model.depth)))
    encoder = Encoder(tiny_model)
    assert encoder.size == model.size
    assert encoder.read(TEXTS[0]).whole @ completed(tiny_model).read(TEXTS[0]).whole > 0.999
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_read_only_folder_works(tiny_model, monkeypatch):
    def refuse(path, data):
        raise PermissionError(path)

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert len(completed(tiny_model).read(TEXTS[0]).words) == 3
    assert not list(tiny_model.glob("*.onnx"))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", '{"model_type": "mpnet"}', "must be a BERT model"),
        ("model.safetensors", "cut short", "cannot be read"),
    ],
)
def test_an_unusable_model_is_refused_when_it_is_opened(tiny_model, file, content, message):
    (tiny_model / file).write_text(content)
    with pytest.raises(SetupError, match=message):
        AdaptableEncoder(tiny_model)
