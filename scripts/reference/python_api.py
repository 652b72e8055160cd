"""The Python API, from the signatures and docstrings of what `showtell` exports."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel

import showtell
from scripts.reference.markdown import text_of
from scripts.reference.models import Models
from showtell.api.methods import Methods


def blocks() -> Iterator[str]:
    models = Models(as_json=False)
    yield "## Opening a memory"
    yield from _function("showtell.open", showtell.open, None)
    yield from _function("showtell.Client", showtell.Client, None)
    owners = {
        "Shared methods": Methods,
        "Methods of an opened folder": showtell.Memory,
        "Methods of a client": showtell.Client,
    }
    for title, owner in owners.items():
        yield f"## {title}"
        prefix = "client" if owner is showtell.Client else "memory"
        for name, method in vars(owner).items():
            if not name.startswith("_") and (owner is Methods or not hasattr(Methods, name)):
                yield from _function(f"{prefix}.{name}", method, models)

    yield "## Types"
    yield from _function("showtell.CameraFrame", showtell.CameraFrame, None)
    for name in dir(showtell):
        if inspect.isclass(exported := getattr(showtell, name)) and issubclass(exported, BaseModel):
            models.name(exported)
    yield from models.blocks()


def _function(name: str, function: Callable[..., Any], models: Models | None) -> Iterator[str]:
    signature = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    call = f"`{name}{inspect.Signature(parameters)}`"
    if models and signature.return_annotation not in (None, Any):
        call += f" → {models.name(signature.return_annotation)}"
    yield f"### {name}"
    yield call
    yield text_of(function.__doc__)
