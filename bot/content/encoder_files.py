"""Finding the sentence encoders' files, and fetching them the first time."""

import os
import sys
from collections.abc import Iterator
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from bot.settings import Settings
from core.encoders.sentence import EXTRA_FOLDER
from core.errors import SetupError


class HubModel(NamedTuple):
    repository: str
    revision: str
    files: dict[str, str]  # each one's SHA-256


MAIN = HubModel(
    "intfloat/e5-small-v2",
    "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    {
        "config.json": "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f",
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    },
)
EXTRA = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    {
        "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        "config_sentence_transformers.json": (
            "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3"
        ),
        "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
)
_WAYS_OUT = (
    f"Either copy {', '.join(MAIN.files)} from https://huggingface.co/{MAIN.repository} into a "
    "folder and name it in BOTSA_ENCODER_DIR, or set BOTSA_ENCODER=off to run without it, less "
    "accurately."
)
EXTRA_IS_MISSING = (
    "The extra sentence encoder is missing, so grouping gaps and matching your own FAQ are a "
    "little less accurate. "
    f"Copy {', '.join(EXTRA.files)} from https://huggingface.co/{EXTRA.repository} into a folder "
    f"named {EXTRA_FOLDER} inside the main encoder's folder."
)


def encoder_folder(named: Path | None = None) -> Path:
    """The model in or just under the folder that the operator named, or else the downloaded one."""
    if named is None:
        for model, target in _missing():
            try:
                _download(model, target)
            except SetupError as error:
                if model is MAIN:
                    raise SetupError(f"{error} {_WAYS_OUT}") from error
                print(error, EXTRA_IS_MISSING, file=sys.stderr)  # a helpline must still start
                break
        return _downloaded()
    if found := _model_in(named):
        return found
    raise SetupError(f"BOTSA_ENCODER_DIR lacks the sentence encoder's files. {_WAYS_OUT}")


def needs_download(settings: Settings) -> bool:
    """The extra encoder counts too, since a start must not wait for any download."""
    return settings.encoder and not settings.encoder_dir and any(_missing())


def _downloaded() -> Path:
    parent = user_cache_path("botsa") / "encoder"
    return _model_in(parent) or parent / "main"


def _missing() -> Iterator[tuple[HubModel, Path]]:
    for model, folder in ((MAIN, _downloaded()), (EXTRA, _downloaded() / EXTRA_FOLDER)):
        yield from ((model, folder / file) for file in model.files if not (folder / file).is_file())


def _model_in(parent: Path) -> Path | None:
    folders = [parent, *(one for one in sorted(parent.glob("*/")) if one.name != EXTRA_FOLDER)]
    return next((one for one in folders if all((one / f).is_file() for f in MAIN.files)), None)


def _download(model: HubModel, target: Path) -> None:
    """A file gets its name only once it is known to be the right one."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the client is imported
    from huggingface_hub import hf_hub_download

    folder, file = target.parent, target.name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"), TemporaryDirectory(dir=folder) as scratch:
            if target.is_file():  # another process fetched it meanwhile
                return
            fetched = Path(
                hf_hub_download(model.repository, file, revision=model.revision, local_dir=scratch)
            )
            with fetched.open("rb") as content:
                is_right = file_digest(content, "sha256").hexdigest() == model.files[file]
            if is_right:
                fetched.replace(target)
    except Exception as error:  # the hub's client raises its transport's errors unwrapped
        cause = type(error).__name__
        raise SetupError(f"{model.repository} could not be downloaded ({cause}).") from error
    if not is_right:
        raise SetupError(f"The downloaded {file} has the wrong checksum.")
