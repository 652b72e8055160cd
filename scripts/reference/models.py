"""The types of bodies and answers, each with a table of its fields."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from scripts.reference.markdown import link, meanings_of, table, text_of

JSON_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class Models:
    """Names a type in JSON's or in Python's words, and notes each model that it has linked to."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._linked: list[type[BaseModel]] = []

    def name(self, annotation: object) -> str:
        origin, parts = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self.name(parts[0])
        if origin in (Union, UnionType):
            return " or ".join(map(self.name, parts))
        if origin is Literal:
            return ", ".join(f"`{each}`" for each in parts)
        if origin is tuple:
            return f"{len(parts)} × {self.name(parts[0])}"  # noqa: RUF001
        if origin is dict:
            return f"map from {self.name(parts[0])} to {self.name(parts[1])}"
        if origin is not None:
            return f"{'list' if issubclass(origin, list) else 'stream'} of {self.name(parts[0])}"
        assert isinstance(annotation, type), annotation
        if issubclass(annotation, list):
            return self.name(vars(annotation)["__orig_bases__"][0])
        if issubclass(annotation, BaseModel):
            self._linked += [annotation] * (annotation not in self._linked)
            return link(annotation.__name__)
        if self._as_json:
            return JSON_NAMES[str if annotation is Path else annotation]
        return "None" if annotation is NoneType else annotation.__name__

    def blocks(self) -> Iterator[str]:
        """A section for each model that was linked to, and for those in its fields."""
        sections = {}
        for model in self._linked:  # the list grows meanwhile
            assert model.__name__ not in sections, f"two models are called {model.__name__}"
            sections[model.__name__] = list(self._section(model))
        for name in sorted(sections):
            yield from sections[name]

    def _section(self, model: type[BaseModel]) -> Iterator[str]:
        yield f"### {model.__name__}"
        yield text_of(model.__doc__)
        base = next((each for each in model.__mro__[1:] if each in self._linked), None)
        rows = [
            (f"`{name}`", self.name(field.annotation), field.description or self._of(model, name))
            for name, field in model.model_fields.items()
            if base is None or name not in base.model_fields
        ]
        if not self._as_json:
            rows += _members(model)
        if base:
            yield f"It has all that a {link(base.__name__)} has, and the following."
        yield table(("Key" if self._as_json else "Attribute", "Type", "Meaning"), rows)

    def _of(self, model: type, field: str) -> str:
        meaning = meanings_of(model).get(field, "")
        return meaning.replace("None", "`null`") if self._as_json else meaning


def _members(model: type) -> Iterator[tuple[str, str, str]]:
    """The properties and methods that the Python API adds to a message."""
    for name in dir(model):
        member = inspect.getattr_static(model, name)
        is_own = not name.startswith("_") and not hasattr(BaseModel, name)
        if is_own and (summary := (inspect.getdoc(member) or "").partition("\n\n")[0]):
            kind = "`Detections`" if name == "to_supervision" else "array"
            yield f"`{name}`" if isinstance(member, property) else f"`{name}()`", kind, summary
