"""Where settings come from: a flag beats a variable, which beats the TOML file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import ValidationError

from showtell_common.config.settings import Settings
from showtell_common.config.stations import Equipment
from showtell_common.errors import ShowtellError

PREFIX = "SHOWTELL_"
FILE_VARIABLE = f"{PREFIX}CONFIG"
DEFAULT_FILE = user_config_path("showtell", appauthor=False) / "showtell.toml"
FORMS = {
    **dict.fromkeys(("station", "name"), "up to 40 letters, digits, - and _"),
    "vosk_url": "an address that begins with http:// or https://",
}
"""What a setting's regular expression asks for, in words."""


def load_settings(flags: Mapping[str, object], file: Path | None = None) -> Settings:
    """A key of `flags` may have dots, as in `vision.threads`; a value of None is not given."""
    # With it come asyncio and ssl, which a service that the launcher starts does not need.
    from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

    _refuse_unknown_variables()
    if file is None and os.environ.get(FILE_VARIABLE):
        file = Path(os.environ[FILE_VARIABLE])
    if file is None and DEFAULT_FILE.exists():
        file = DEFAULT_FILE
    from_file = _read(file) if file else {}
    given = _nested(flags)
    for key in Equipment.model_fields:
        if key in given or os.environ.get(PREFIX + key.upper()):
            for station in _listed_stations(from_file):
                station.pop(key, None)

    class Layered(Settings, BaseSettings):
        model_config = SettingsConfigDict(
            env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True, extra="forbid"
        )

        @classmethod
        def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
            def source(values: dict[str, Any]) -> Any:
                return type(sources["init_settings"])(cls, values)

            return source(given), sources["env_settings"], source(from_file)

    try:
        settings = Layered()
        settings.chosen_stations  # noqa: B018 - combines and checks each station's equipment
    except ValidationError as error:
        raise ShowtellError(_explain(error)) from None
    except SettingsError as error:
        raise ShowtellError(f"A list in a variable must be written as JSON: {error}.") from None
    except RecursionError:
        raise ShowtellError("A setting is nested too deeply.") from None
    return settings


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ShowtellError(f"The settings file {file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ShowtellError(f"The settings file {file} must be saved as UTF-8.") from None
    except ValueError as error:  # also for a number with thousands of digits
        raise ShowtellError(f"The settings file {file} is not valid TOML: {error}.") from None
    except RecursionError:
        raise ShowtellError(f"The settings file {file} is nested too deeply.") from None


def _listed_stations(values: dict[str, Any]) -> list[dict[str, Any]]:
    listed = values.get("stations")
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _nested(flags: Mapping[str, object]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for dotted, value in flags.items():
        section, dot, key = dotted.partition(".")
        if value is not None:
            if dot and not isinstance(nested.get(section), dict):
                nested[section] = {}
            nested[section] = {**nested[section], key: value} if dot else value
    return nested


def _refuse_unknown_variables() -> None:
    for variable in os.environ.keys() - {FILE_VARIABLE}:
        key = variable.removeprefix(PREFIX).partition("__")[0].lower()
        if variable.startswith(PREFIX) and key not in Settings.model_fields:
            raise ShowtellError(f"The variable {variable} names no setting.")


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return f"There is no setting named {key}."
    cause = first["msg"].removeprefix("Value error, ")
    if first["type"] == "string_pattern_mismatch":
        cause = f"it must be {FORMS.get(str(first['loc'][-1]), 'written another way')}"
    subject = f"The setting {key} is" if key else "The settings are"
    return f"{subject} not valid: {cause[0].lower()}{cause[1:]}."
