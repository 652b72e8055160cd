"""A Vosk model's folder: the one that the user names, or one downloaded once."""

import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from filelock import FileLock

from showtell_common.config.settings import Settings
from showtell_common.config.speech import VOSK_URL
from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_folder
from showtell_common.models import MAX_BYTES, download

CHECKSUMS = {VOSK_URL: "sha256:30f26242c4eb449f948e42cb302dd7a686cb29a3423a8367f99ff41780942498"}
"""By address. A zip from any other is checked by its own CRCs as it is unpacked."""
_TITLE = "The model at speech.vosk_url"
_FAULTS = (OSError, BadZipFile, EOFError, RuntimeError, ValueError, zlib.error)


def is_vosk_at_hand(settings: Settings) -> bool:
    """A model is named, by its folder or its address, or is in the cache."""
    speech = settings.speech
    return bool(speech.vosk_model) or speech.vosk_url != VOSK_URL or _cached(settings).is_dir()


def vosk_folder(settings: Settings, progress: Callable[[str], None]) -> Path:
    if named := settings.speech.vosk_model:
        if model := _model_in(named):
            return model
        raise ShowtellError(f"{named} is not the folder of an unpacked Vosk model.")
    folder = _cached(settings)
    try:
        if not folder.is_dir():
            settings.models.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.is_dir():
                    _install(settings.speech.vosk_url, folder, progress)
    except _FAULTS as error:
        sentence = f"{_TITLE} could not be unpacked ({type(error).__name__})."
        raise ShowtellError(sentence, "unavailable") from error
    return _model_in(folder) or folder


def _cached(settings: Settings) -> Path:
    digest = hashlib.sha256(settings.speech.vosk_url.encode()).hexdigest()
    return settings.models / f"vosk-{digest[:12]}"


def _model_in(folder: Path) -> Path | None:
    """A zip file unpacks into a folder within the one that was chosen."""
    for each in (folder, *sorted(folder.glob("*/"))):
        if (each / "am" / "final.mdl").is_file() or (each / "final.mdl").is_file():
            return each
    return None


def _install(url: str, folder: Path, progress: Callable[[str], None]) -> None:
    def report(size: int) -> None:
        progress(f"downloading Vosk, {size // 10**6} MB so far")

    archive = download(url, folder.with_suffix(".zip"), _TITLE, CHECKSUMS.get(url), report)
    try:
        with ZipFile(archive) as packed, atomic_folder(folder) as draft:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_BYTES:
                raise BadZipFile("too large")
            packed.extractall(draft)
            if not _model_in(draft):
                raise ShowtellError("The file at speech.vosk_url holds no Vosk model.")
    finally:
        archive.unlink()
