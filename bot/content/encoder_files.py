"""Finding the sentence encoder's files, and fetching them the first time."""

import os
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from bot.settings import Settings
from core.errors import SetupError

REPOSITORY, REVISION = "intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52"
FILES = {  # each one's SHA-256
    "config.json": "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f",
    "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
}
_WAYS_OUT = (
    f"Either copy {', '.join(FILES)} from https://huggingface.co/{REPOSITORY} into a folder and "
    "name it in BOTSA_ENCODER_DIR, or set BOTSA_ENCODER=off to run without it, less accurately."
)


def encoder_folder(named: Path | None = None) -> Path:
    """The model in or just under the folder that the operator named, or else the downloaded one."""
    if found := _model_in(named or _downloads()):
        return found
    if named:
        raise SetupError(f"BOTSA_ENCODER_DIR lacks the sentence encoder's files. {_WAYS_OUT}")
    folder = _downloads() / REPOSITORY.partition("/")[2]
    for file in FILES:
        _download(file, folder)
    return folder


def needs_download(settings: Settings) -> bool:
    return settings.encoder and not settings.encoder_dir and not _model_in(_downloads())


def _downloads() -> Path:
    return user_cache_path("botsa") / "encoder"


def _model_in(parent: Path) -> Path | None:
    folders = [parent, *sorted(parent.glob("*/"))]
    return next((one for one in folders if all((one / file).is_file() for file in FILES)), None)


def _download(file: str, folder: Path) -> None:
    """A file gets its name only once it is known to be the right one."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the client is imported
    from huggingface_hub import hf_hub_download

    target = folder / file
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "download.lock"), TemporaryDirectory(dir=folder) as scratch:
            if target.is_file():  # another process fetched it meanwhile
                return
            fetched = Path(hf_hub_download(REPOSITORY, file, revision=REVISION, local_dir=scratch))
            with fetched.open("rb") as content:
                is_right = file_digest(content, "sha256").hexdigest() == FILES[file]
            if is_right:
                fetched.replace(target)
    except Exception as error:  # the hub's client raises its transport's errors unwrapped
        raise SetupError(
            f"{REPOSITORY} could not be downloaded ({type(error).__name__}). {_WAYS_OUT}"
        ) from error
    if not is_right:
        raise SetupError(f"The downloaded {file} has the wrong checksum. {_WAYS_OUT}")
