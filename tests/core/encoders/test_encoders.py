import json
import os
from pathlib import Path

import numpy as np
import pytest

from core import cache
from core.encoders import Encoder, bert
from core.encoders.sentence import EXTRA_FOLDER
from core.errors import SetupError

TEXTS = [["ripe", "red", "apples"], ["pear"], ["green", "pears", "zebra"]]


def adapter_file(folder, encoder, fingerprint):
    random, layer = np.random.default_rng(1), encoder.upper_layers[-1]
    arrays = {
        "encoder": cache.pack([fingerprint]),
        f"up.{layer}.{bert.ATTENDED}": random.normal(size=(encoder.size, 2)),
        f"down.{layer}.{bert.ATTENDED}": random.normal(size=(2, encoder.size)),
    }
    np.savez(folder / "adapter.npz", **arrays)
    return folder / "adapter.npz"


def test_each_word_that_there_is_room_for_gets_a_vector(tiny_model):
    encoder = Encoder(tiny_model)
    for words in TEXTS:
        encoding = encoder.encode(words)
        assert encoding.vectors.shape == (len(words), encoder.size)
        assert np.linalg.norm([encoding.whole, *encoding.vectors], axis=1) == pytest.approx(1, 1e-4)
    assert len(encoder.encode(["pears"] * 500).words) == 62
    assert encoder.encode([]).vectors.shape == (0, encoder.size)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_an_adapter_changes_a_copy_that_shares_the_lower_layers(tiny_model):
    encoder = Encoder(tiny_model)
    file, before = adapter_file(tiny_model, encoder, encoder.fingerprint), encoder.encode(TEXTS[0])
    adapted = encoder.adapted(file)
    assert (adapted.is_adapted, encoder.is_adapted) == (True, False)
    assert adapted.fingerprint != encoder.fingerprint
    assert adapted.encode(TEXTS[0]).whole @ before.whole < 0.98
    assert (encoder.encode(TEXTS[0]).whole == before.whole).all()
    assert adapted.lower_states is encoder.lower_states
    assert encoder.adapted(file) is adapted


def test_an_adapter_for_another_model_changes_nothing(tiny_model):
    encoder = Encoder(tiny_model)
    assert encoder.adapted(adapter_file(tiny_model, encoder, "another model")) is encoder


def test_a_damaged_adapter_is_named(tiny_model):
    (tiny_model / "adapter.npz").write_bytes(b"torn")
    with pytest.raises(SetupError, match=r"adapter\.npz is missing or damaged"):
        Encoder(tiny_model).adapted(tiny_model / "adapter.npz")


def test_a_model_in_the_extra_folder_is_joined_to_the_main_one(tiny_model):
    files, alone = list(tiny_model.iterdir()), Encoder(tiny_model)
    assert alone.with_extra == (alone,)
    (tiny_model / EXTRA_FOLDER).mkdir()
    for file in files:
        (tiny_model / EXTRA_FOLDER / file.name).symlink_to(file)
    main, extra = Encoder(tiny_model).with_extra
    assert extra is not main
    assert extra.encode(TEXTS[0]).whole @ main.encode(TEXTS[0]).whole > 0.999


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config_sentence_transformers.json", {"prompts": {"query": "green pears "}}),
        ("1_Pooling/config.json", {"pooling_mode_cls_token": True}),
    ],
)
def test_prefix_and_pooling_come_from_the_folder(tiny_model, file, content):
    plain = Encoder(tiny_model)
    (tiny_model / file).parent.mkdir(exist_ok=True)
    (tiny_model / file).write_text(json.dumps(content))
    changed = Encoder(tiny_model)
    assert changed.fingerprint != plain.fingerprint
    assert changed.encode(TEXTS[0]).whole @ plain.encode(TEXTS[0]).whole < 0.99
    assert len(changed.encode(["pear"]).vectors) == 1


def test_a_read_only_folder_works(tiny_model, monkeypatch):
    def refuse(path, data):
        raise PermissionError(path)

    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert len(Encoder(tiny_model).encode(TEXTS[0]).words) == 3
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
        Encoder(tiny_model)
