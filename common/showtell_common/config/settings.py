"""Every setting. `loading` says where their values come from."""

from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_cache_path, user_data_path
from pydantic import AfterValidator, Field, model_validator

from showtell_common.bus.address import Port
from showtell_common.config.bridge import MqttSettings, Webhook
from showtell_common.config.console import ConsoleSettings
from showtell_common.config.fields import Location, Section, Share
from showtell_common.config.history import HistorySettings
from showtell_common.config.perception import (
    DEFAULT_MIN_CONFIDENCE,
    CategorySettings,
    VisionSettings,
)
from showtell_common.config.speech import SpeechSettings
from showtell_common.config.stations import Equipment, StationSettings
from showtell_proto.base import Station
from showtell_proto.knowledge import FeatureKind


def _hub_address(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) <= 65536 - len(Port):
        raise ValueError("it must be a host and a port, such as 192.168.1.5:7700")
    return address


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"
    """The least level that is logged. `warning` leaves out starts, joins and lessons."""
    format: Literal["text", "json"] = "text"
    """With `json`, each line is an object of `time`, `level`, `service`, `pid` and `message`."""


class Settings(Equipment, ConsoleSettings):
    """The equipment at this level is that of the one station, unless `stations` lists some."""

    station: Station | None = None
    """The name of the only station, or which of `stations` to run."""
    stations: list[StationSettings] = []
    """The stations that `up` starts. Each has a `name` and its own equipment."""
    data: Location = user_data_path("showtell", appauthor=False)
    """Where objects, keys and tokens are kept."""
    models: Location = user_cache_path("showtell", appauthor=False) / "models"
    """The model cache."""
    keys: Location | None = None
    """The folder of keys and tokens. Default: `keys` in the data folder."""
    key: str | None = Field(None, repr=False)
    """This machine's key to the bus, as text. Or else it is read from `key_file`."""
    key_file: Location | None = None
    """A file from `showtell keys add`."""
    machine: str | None = Field(None, max_length=100)
    """This machine's name in `/status` and the metrics. Default: its host name. The Compose files
    give it the name of its key, or else that of its station or role."""
    pulse_file: Location | None = None
    """Written whenever a service hears its own heartbeat, for a container's health check."""
    hub: Annotated[str, AfterValidator(_hub_address)] = "127.0.0.1:7700"
    """The hub's address. It uses five ports from there. Unless it is set, `up` picks free ones."""
    workers: int = Field(1, ge=1, le=64)
    """How many vision workers `up` starts. Each uses one core."""
    browser: bool = True
    """Whether `up` opens the console."""
    features: FeatureKind | None = None
    """Memory changes to these features: `deep`, `hierarchy` or `onnx`. Default: those it has, and
    `deep` if it is new."""
    min_confidence: Share = DEFAULT_MIN_CONFIDENCE
    """Below this probability the answer is `unknown`. Higher gives fewer wrong names and fewer
    right ones. At 0 it always chooses for what is shown. Lying things and `find` need 0.5."""
    sightings: bool = True
    """Whether memory keeps a history of what the stations see, and with it where each object was
    last seen. Turning it off erases what is stored."""
    history: HistorySettings = HistorySettings()
    categories: CategorySettings = CategorySettings()
    vision: VisionSettings = VisionSettings()
    speech: SpeechSettings = SpeechSettings()
    mqtt: MqttSettings = MqttSettings()
    webhooks: list[Webhook] = []
    """Addresses that each event is posted to, or tables of a `url` and the `types` that it gets."""
    log: LogSettings = LogSettings()
    language: str = "en"
    """The phrases: a language that ships, or the path of a language file."""

    @model_validator(mode="after")
    def _stations_differ(self) -> Self:
        names = [station.name for station in self.stations]
        if len(set(names)) < len(names):
            raise ValueError("two stations have the same name")
        if names and self.station and self.station not in names:
            raise ValueError(f"station must be one of {', '.join(names)}")
        return self

    @property
    def key_folder(self) -> Path:
        return self.keys or self.data / "keys"

    @property
    def has_bridge(self) -> bool:
        return bool(self.mqtt.url or self.webhooks)

    @property
    def station_for_files(self) -> StationSettings:
        """Files come from anywhere, so of a station's equipment only the range and rate apply."""
        return StationSettings(near=self.near, far=self.far, rate=self.rate)

    @property
    def chosen_stations(self) -> list[StationSettings]:
        """Equipment given at this level is the default of each listed station."""
        shared = self.model_dump(include=set(Equipment.model_fields))
        listed = self.stations or [StationSettings(name=self.station or "main")]
        return [
            StationSettings(**shared | station.model_dump(exclude_unset=True))
            for station in listed
            if self.station in (None, station.name)
        ]
