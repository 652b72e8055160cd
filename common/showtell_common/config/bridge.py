"""The settings of MQTT and webhooks. An address may hold a secret, so none is ever shown."""

from typing import Annotated, Self, get_args

from pydantic import (
    AfterValidator,
    AnyUrl,
    BeforeValidator,
    Field,
    HttpUrl,
    UrlConstraints,
    model_validator,
)

from showtell_common.config.fields import Location, Section, matching
from showtell_proto.events import EventType


def _host_and_port(url: AnyUrl) -> AnyUrl:
    if url.path not in (None, "/") or url.query or url.fragment:
        raise ValueError("it must end after the host or port, as in mqtt://broker.local:1883")
    str(url.host).encode("idna")  # refuses an empty part, which would end paho's thread
    return url


BrokerUrl = Annotated[
    AnyUrl,
    UrlConstraints(allowed_schemes=["mqtt", "mqtts"], host_required=True),
    AfterValidator(_host_and_port),
]
TopicPrefix = Annotated[
    str, matching(r"(?a)[\w-]+(/[\w-]+)*", "letters, digits, - and _, with / between levels")
]


class MqttSettings(Section):
    url: BrokerUrl | None = Field(None, repr=False)
    """The broker, such as `mqtt://broker.local`, or `mqtts://broker.local` for TLS."""
    username: str | None = None
    """For the broker. It may also stand in the address, as may the password."""
    password: str | None = Field(None, repr=False)
    """For the broker."""
    ca_file: Location | None = None
    """A PEM file with the authority behind the broker's certificate. Default: the system's."""
    prefix: TopicPrefix = "showtell"
    """How each topic begins. Two systems on one broker need different ones."""
    discovery: bool = True
    """Whether the stations are announced to Home Assistant."""
    discovery_prefix: TopicPrefix = "homeassistant"
    """As set in Home Assistant's MQTT integration."""
    birth_topic: TopicPrefix = "homeassistant/status"
    """Where Home Assistant says `online` and `offline`, as set in its MQTT integration."""
    pictures: bool = False
    """Whether a picture of each object that appears is sent to the broker."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.ca_file and self.url and self.url.scheme != "mqtts":
            raise ValueError("with a ca_file, the url must begin with mqtts://")
        if self.password and not (self.username or (self.url and self.url.username)):
            raise ValueError("a password needs a username")
        return self


class WebhookSettings(Section):
    url: HttpUrl = Field(repr=False)
    types: list[EventType] = list(get_args(EventType))


Webhook = Annotated[
    WebhookSettings,
    BeforeValidator(lambda given: {"url": given} if isinstance(given, str) else given),
]
