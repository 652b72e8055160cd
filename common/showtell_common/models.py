"""The model cache: pretrained weights are downloaded once and used offline after that."""

from dataclasses import dataclass
from pathlib import Path

from showtell_common.errors import ShowtellError


@dataclass(frozen=True)
class HubFile:
    """One file of a Hugging Face repository, at a pinned revision."""

    repository: str
    revision: str
    name: str = "model.safetensors"


def fetch(file: HubFile, models: Path) -> Path:
    """The file's path in the cache `models`, after a download with a progress bar if need be."""
    from huggingface_hub import hf_hub_download  # slow to import, and rarely needed

    try:
        return Path(
            hf_hub_download(
                file.repository, file.name, revision=file.revision, cache_dir=models / "hub"
            )
        )
    except Exception as error:  # the client raises errors of its own, of HTTP and of the disk
        raise ShowtellError(
            f"The model {file.repository} could not be downloaded ({type(error).__name__}); "
            f"check the connection to huggingface.co, or copy a filled model folder to {models}.",
            "unavailable",
        ) from error
