"""Every setting. A flag beats a variable, which beats the TOML file."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_cache_path, user_config_path, user_data_path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from showtell_common.errors import ShowtellError
from showtell_proto.base import Station

PREFIX = "SHOWTELL_"
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class StationSettings(Section):
    name: Station = "main"
    camera: str = "browser"
    right_camera: str | None = None
    """The second device of a two-device stereo pair."""
    calibration: Location | None = None
    loop: bool = False
    near: float = Field(0.15, ge=0)
    far: float = Field(0.9, gt=0)
    """`near` to `far` is the peripersonal range, in metres."""
    zone: tuple[Share, Share, Share, Share] | None = None
    """A bench camera's fixed zone: x, y, width and height as shares of the frame."""
    head: str | None = None
    """The address of an ONVIF pan-tilt head."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.near >= self.far:
            raise ValueError("near must be less than far")
        if self.zone:
            x, y, width, height = self.zone
            if min(width, height) < 0.05 or max(x + width, y + height) > 1.000001:
                raise ValueError("the zone must lie inside the frame and span at least 0.05 of it")
        return self


class VisionSettings(Section):
    threads: int = Field(1, ge=1, le=256)
    provider: str = "CPUExecutionProvider"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_nested_delimiter="__", env_ignore_empty=True, extra="forbid"
    )

    data: Location = user_data_path("showtell", appauthor=False)
    models: Location = user_cache_path("showtell", appauthor=False) / "models"
    station: StationSettings = StationSettings()
    vision: VisionSettings = VisionSettings()
