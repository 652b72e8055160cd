"""A Vosk model's folder: the one that the user names, or one downloaded once."""

import hashlib
import shutil
import zlib
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from filelock import FileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from showtell_common.errors import ShowtellError
from showtell_common.settings import Settings

PATIENCE = 15.0
MAX_BYTES = 4 * 2**30


def vosk_folder(settings: Settings, progress: Callable[[str], None]) -> Path:
    if named := settings.speech.vosk_model:
        if model := _model_in(named):
            return model
        raise ShowtellError(f"{named} is not the folder of an unpacked Vosk model.")
    url = settings.speech.vosk_url
    folder = settings.models / f"vosk-{hashlib.sha256(url.encode()).hexdigest()[:12]}"
    try:
        if not folder.is_dir():
            settings.models.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.is_dir():
                    _install(url, folder, progress)
    except (OSError, HTTPException, BadZipFile, ValueError, zlib.error) as error:
        # The address may hold a password, and the error may quote it.
        raise ShowtellError(
            f"Vosk's model could not be downloaded from speech.vosk_url ({type(error).__name__}).",
            "unavailable",
        ) from error
    return _model_in(folder) or folder


def _model_in(folder: Path) -> Path | None:
    """A zip file unpacks into a folder within the one that was chosen."""
    for each in (folder, *sorted(folder.glob("*/"))):
        if (each / "am" / "final.mdl").is_file() or (each / "final.mdl").is_file():
            return each
    return None


def _install(url: str, folder: Path, progress: Callable[[str], None]) -> None:
    """The folder is whole or not there."""
    archive, draft = folder.with_suffix(".zip"), folder.with_suffix(".partial")
    try:
        _download(url, archive, progress)
        with ZipFile(archive) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_BYTES:
                raise BadZipFile("too large")
            packed.extractall(draft)
        if not _model_in(draft):
            raise ShowtellError("The file at speech.vosk_url holds no Vosk model.")
        draft.rename(folder)
    finally:
        archive.unlink(missing_ok=True)
        shutil.rmtree(draft, ignore_errors=True)


def _download(url: str, archive: Path, progress: Callable[[str], None]) -> None:
    bar = Progress(*Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True))
    with urlopen(url, timeout=PATIENCE) as response, archive.open("wb") as file, bar:
        task = bar.add_task("Vosk's model", total=response.length)
        while block := response.read(2**18):
            file.write(block)
            if file.tell() > MAX_BYTES:
                raise BadZipFile("too large")
            bar.advance(task, len(block))
            progress(f"downloading Vosk, {file.tell() // 10**6} MB so far")
