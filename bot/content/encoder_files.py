"""Finding the sentence encoders' files, and fetching them the first time."""

import os
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from bot.settings import Settings
from core.errors import SetupError


class HubModel(NamedTuple):
    repository: str
    revision: str
    files: dict[str, str]  # each one's SHA-256


FIRST = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        ),
    },
)
SECOND = HubModel(
    "intfloat/e5-small-v2",
    "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    {
        "config.json": "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f",
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
    },
)
_SECOND_FOLDER = "second"
SECOND_IS_MISSING = (
    "The second sentence encoder is missing, so matching is less accurate. Copy "
    f"{', '.join(SECOND.files)} from https://huggingface.co/{SECOND.repository} into a folder "
    f"named {_SECOND_FOLDER} inside the first encoder's folder."
)
_WAYS_OUT = (
    f"Either copy {' and '.join(FIRST.files)} from https://huggingface.co/{FIRST.repository} into "
    "a folder and name it in BOTSA_ENCODER_DIR, or set BOTSA_ENCODER=off to run without it, less "
    "accurately."
)


def encoder_folder(named: Path | None = None) -> Path:
    """The folder that the operator named, or else the downloaded copy."""
    folder = named or _downloads()
    for file in _missing(FIRST, folder):
        if named:
            raise SetupError(f"BOTSA_ENCODER_DIR has no {file}. {_WAYS_OUT}")
        try:
            _download(FIRST, file, folder)
        except SetupError as error:
            raise SetupError(f"{error} {_WAYS_OUT}") from error
    return folder


def second_encoder_folder(named: Path | None = None) -> Path:
    """Inside the first one's folder. Nothing is fetched for a folder that the operator named."""
    folder = (named or _downloads()) / _SECOND_FOLDER
    for file in _missing(SECOND, folder):
        if named:
            raise SetupError(f"BOTSA_ENCODER_DIR has no {_SECOND_FOLDER}/{file}.")
        _download(SECOND, file, folder)
    return folder


def needs_download(settings: Settings) -> bool:
    lacks_second = settings.second_encoder and _missing(SECOND, _downloads() / _SECOND_FOLDER)
    is_missing = bool(_missing(FIRST, _downloads()) or lacks_second)
    return settings.encoder and not settings.encoder_dir and is_missing


def _downloads() -> Path:
    return user_cache_path("botsa") / "encoder"


def _missing(model: HubModel, folder: Path) -> list[str]:
    return [file for file in model.files if not (folder / file).is_file()]


def _download(model: HubModel, file: str, folder: Path) -> None:
    """A file gets its name only once it is known to be the right one."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the client is imported
    from huggingface_hub import hf_hub_download

    target = folder / file
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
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
        raise SetupError(
            f"{model.repository} could not be downloaded ({type(error).__name__})."
        ) from error
    if not is_right:
        raise SetupError(f"The downloaded {file} of {model.repository} has the wrong checksum.")
