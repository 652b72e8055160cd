"""The model cache: pretrained weights are downloaded once and used offline after that."""

from dataclasses import dataclass
from os import SEEK_END
from pathlib import Path

from filelock import FileLock

from showtell_common.errors import ShowtellError


@dataclass(frozen=True)
class HubFile:
    """One file of a Hugging Face repository, at a pinned revision."""

    repository: str
    revision: str
    name: str = "model.safetensors"


def fetch(file: HubFile, models: Path) -> Path:
    """The file's path in the cache `models`, after a download with a progress bar if need be."""
    path = models / "downloads" / file.repository / file.revision[:12] / file.name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            try:
                if not path.exists():
                    _download(file, path)
            except Exception as error:  # the client has errors of its own, of HTTP and of the disk
                raise ShowtellError(
                    f"The model {file.repository} could not be downloaded "
                    f"({type(error).__name__}); check the connection to huggingface.co, "
                    f"or copy a filled model folder to {models}.",
                    "unavailable",
                ) from error
    return path


def _download(file: HubFile, path: Path) -> None:
    """The hub client's own cache would begin a broken download anew."""
    from huggingface_hub.file_download import get_hf_file_metadata, hf_hub_url, http_get  # slow

    url = hf_hub_url(file.repository, file.name, revision=file.revision)
    size = get_hf_file_metadata(url, token=False).size
    partial = Path(f"{path}.partial")
    partial.touch()
    with partial.open("r+b") as written:
        have = written.seek(0, SEEK_END)
        name = file.repository
        http_get(url, written, resume_size=have, expected_size=size, displayed_filename=name)
    partial.replace(path)
