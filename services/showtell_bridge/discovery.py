"""The retained messages from which Home Assistant makes its devices and entities.

No object's name is in them, so they need no change when one is taught or forgotten.
"""

import json
from importlib.metadata import version
from typing import get_args

from showtell_common.config.bridge import MqttSettings
from showtell_proto.events import EventType

Entities = dict[str, dict[str, object]]
"""By Home Assistant's component, with a slash and a word after it for its further entities."""

RESERVED = ["None", "unknown", "unavailable", "nothing", "unknown object"]
"""To Home Assistant, the first three states mean that a sensor has no value."""
OBJECT_TEMPLATE = (
    f"{{{{ value_json.name ~ ' (object)' if value_json.name in {RESERVED} else "
    "value_json.name or ('unknown object' if value_json.state == 'unknown' else 'nothing') }}"
)
PRESENCE_TEMPLATE = "{{ 'ON' if value_json.state in ['known', 'unknown'] else 'OFF' }}"
# For `None`, Home Assistant shows an entity as unknown.
MISSING_TEMPLATE = "{{ value_json.missing.values() | sum if value_json.expected else None }}"
COMPLETE_TEMPLATE = (
    "{{ ('ON' if value_json.complete else 'OFF') if value_json.expected else None }}"
)


def announcements(settings: MqttSettings, station: str | None, root: str) -> dict[str, str]:
    """Payloads by topic, for the station whose topics begin with `root`, or for the system."""
    if not settings.discovery:
        return {}
    software = {"name": "showtell", "sw_version": version("showtell")}
    shared = {
        "availability_topic": f"{root}/availability",
        "device": software | {"name": root.replace("/", " "), "identifiers": [root]},
        "origin": software,
    }
    entities = _of_station(root) if station else {}
    entities["event"] = {
        "name": "Event",
        "state_topic": event_topic(settings, station),
        "event_types": get_args(EventType) if station else ("taught", "forgotten"),
        # An unavailable entity triggers nothing, and things leave when a station goes offline.
        "availability_topic": f"{settings.prefix}/availability",
    }
    payloads = {
        component: json.dumps(shared | entity | {"unique_id": f"{root}/{component}"})
        for component, entity in entities.items()
    }
    if station and not settings.pictures:
        payloads["image"] = ""  # removes the entity, if pictures were once asked for
    return {
        f"{_entity_topic(settings, station, component)}/config": payload
        for component, payload in payloads.items()
    }


def event_topic(settings: MqttSettings, station: str | None) -> str:
    return f"{_entity_topic(settings, station, 'event')}/state"


def _entity_topic(settings: MqttSettings, station: str | None, entity: str) -> str:
    component, _, word = entity.partition("/")
    node = settings.prefix.replace("/", "_")
    own = f"{word or 'station'}_{station}" if station else "system"
    return f"{settings.discovery_prefix}/{component}/{node}/{own}"


def _of_station(root: str) -> Entities:
    state = f"{root}/state"
    counts = dict.fromkeys(("state_topic", "json_attributes_topic"), f"{root}/counts")
    return {
        "sensor": {
            "name": "Object",
            "icon": "mdi:cube-scan",
            "state_topic": state,
            "value_template": OBJECT_TEMPLATE,
            "json_attributes_topic": state,
        },
        "binary_sensor": {
            "name": "Object in view",
            "device_class": "occupancy",
            "state_topic": state,
            "value_template": PRESENCE_TEMPLATE,
        },
        "sensor/count": {
            "name": "Count",
            "icon": "mdi:counter",
            "state_class": "measurement",
            "value_template": "{{ value_json.total }}",
            **counts,
        },
        "sensor/missing": {
            "name": "Missing",
            "icon": "mdi:magnify-minus-outline",
            "state_class": "measurement",
            "value_template": MISSING_TEMPLATE,
            **counts,
        },
        "binary_sensor/complete": {
            "name": "Complete",
            "icon": "mdi:toolbox-outline",
            "value_template": COMPLETE_TEMPLATE,
            **counts,
        },
        "image": {
            "name": "Picture",
            "image_topic": f"{root}/picture",
            "content_type": "image/jpeg",
        },
    }
