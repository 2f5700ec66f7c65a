import re
from hashlib import sha256
from pathlib import Path

import huggingface_hub
import pytest

from bot.content import encoder_files
from bot.content.encoder_files import MAIN, HubModel, encoder_folder, needs_download
from bot.content.engines import open_encoder, open_engine
from bot.settings import Settings
from core.errors import NotIndexed, SetupError
from core.knowledge import Knowledge
from tests.bot.console.clinic import ENTRIES, HOURS

FILE = "model.safetensors"
MODELS = {
    name: HubModel(f"some/{name}", "a-commit", {FILE: sha256(content).hexdigest()})
    for name, content in (("MAIN", b"right"), ("EXTRA", b"extra"))
}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Gives each download the next reply, or raises it."""
    replies = []

    def download(repository, file, *, revision, local_dir):
        assert (repository, revision) in [model[:2] for model in MODELS.values()]
        if isinstance(reply := replies.pop(0), Exception):
            raise reply
        (path := Path(local_dir) / "fetched").write_bytes(reply)
        return str(path)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(encoder_files, "user_cache_path", lambda name: tmp_path / "cache")
    for name, model in MODELS.items():
        monkeypatch.setattr(encoder_files, name, model)
    return replies


def test_only_the_pinned_files_are_kept_and_they_are_fetched_once(hub, tmp_path):
    hub += [TimeoutError(), b"other", b"right", b"extra"]
    for problem in ("could not be downloaded", "wrong checksum"):
        with pytest.raises(SetupError, match=f"{problem}.*BOTSA_ENCODER_DIR"):
            encoder_folder()
        assert not list(tmp_path.rglob(FILE))
    assert encoder_folder() == encoder_folder()
    assert (encoder_folder() / FILE).read_bytes() == b"right"
    assert (encoder_folder() / "extra" / FILE).read_bytes() == b"extra"
    assert not needs_download(Settings())


@pytest.mark.parametrize(
    ("reply", "problem"), [(TimeoutError(), "some/EXTRA could not be"), (b"other", "checksum")]
)
def test_a_failed_download_of_the_extra_encoder_is_named_and_resumed(
    hub, tmp_path, capsys, reply, problem
):
    hub += [b"right", reply, b"extra"]
    encoder_folder()
    assert re.search(f"{problem}.*less accurate", capsys.readouterr().err)
    assert [file.read_bytes() for file in tmp_path.rglob(FILE)] == [b"right"]
    assert needs_download(Settings())
    assert (encoder_folder() / "extra" / FILE).read_bytes() == b"extra"


def test_nothing_is_fetched_by_an_opening_that_may_not_build(hub, tmp_path):
    hub += [b"right"]
    with pytest.raises(NotIndexed):
        open_engine(Settings(data_dir=tmp_path / "data"), Knowledge(ENTRIES), may_build=False)
    assert hub == [b"right"]


def test_a_named_folder_may_hold_the_model_one_level_down_and_nothing_is_fetched(hub, tmp_path):
    hub += [b"extra"]
    (tmp_path / "e5").mkdir()
    (tmp_path / "e5" / FILE).touch()
    assert encoder_folder(tmp_path) == encoder_folder(tmp_path / "e5") == tmp_path / "e5"
    assert not needs_download(Settings(encoder_dir=tmp_path))
    assert hub == [b"extra"]


@pytest.fixture
def main_only(tmp_path, index):
    """Settings that name a folder with the main encoder's files alone."""
    (folder := tmp_path / "encoder").mkdir()
    for file in MAIN.files:
        (folder / file).symlink_to(encoder_folder() / file)
    settings = Settings(data_dir=tmp_path / "data", encoder_dir=folder)
    (settings.private_folder() / "index").symlink_to(index)
    return settings


@pytest.mark.parametrize("leftover", [None, "extra/download.lock"])
def test_a_folder_without_the_extra_encoder_works(main_only, leftover):
    if leftover:  # of a download that failed
        (main_only.encoder_dir / leftover).parent.mkdir()
        (main_only.encoder_dir / leftover).touch()
    encoder = open_encoder(main_only)
    assert (encoder.with_extra, encoder.size) == ((encoder,), 384)
    verdict = open_engine(main_only, Knowledge(ENTRIES)).ask("wat time do u close")
    assert (verdict.decision, verdict.matches[0].entry.id) == ("answer", HOURS.id)
