"""`models`."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from showtell.cli.options import Config, NoSpeech
from showtell_common.config.loading import load_settings
from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_folder


def models(
    source: Annotated[
        Path | None,
        Option("--from", metavar="DIR", help="Take them from a copy of a filled model folder."),
    ] = None,
    no_speech: NoSpeech = False,
    config: Config = None,
) -> None:
    """Fetch every model ahead of time, for a place with no internet."""
    from showtell_speech.engines import loading
    from showtell_speech.voices import playback
    from showtell_vision.networks.runtime import prepare

    settings = load_settings({"speech.enabled": False if no_speech else None}, config)
    if source is not None:
        _copy(source, settings.models)
    prepare(settings.models, settings.vision.provider)
    print("Vision is ready.")
    if settings.speech.enabled:
        engine = loading.prepare(settings)
        playback.fetch_voice(settings)
        print(f"Speech is ready, with {engine}.")
    print(f"The models are in {settings.models}.")


def _copy(source: Path, target: Path) -> None:
    """By way of a draft, so that a copy that broke off is never taken for a model."""
    from showtell_vision.networks.loading import FOLDER

    if not (source / FOLDER).is_dir():
        raise ShowtellError(f"{source} is no model folder of this version: it lacks {FOLDER}.")
    if source.resolve() == target.resolve():
        return
    target.mkdir(parents=True, exist_ok=True)
    for folder in source.iterdir():
        if folder.is_dir():
            with atomic_folder(target / folder.name) as draft:
                shutil.copytree(folder, draft, dirs_exist_ok=True)
