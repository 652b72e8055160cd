"""A message on the wire: a topic frame, a msgpack body, and one raw buffer per array."""

from collections.abc import Sequence

import msgpack
import numpy as np

from showtell_proto.base import VERSION, Message
from showtell_proto.health import LASTING, LASTING_IF_GIVEN, Heartbeat
from showtell_proto.topics import TOPIC_OF, topic_in

MAX_BYTES = 32 * 2**20
_ARRAY = 1
_DTYPES = ("|u1", "<f4")
_UNCHANGED_SINCE = dict.fromkeys(
    ("command", "heard", "say", "recording", "transfer", "frame", "audio", "box", "watch"), 2
)
"""What users' own programs send is still understood in the version that they were written for."""


class WireError(ValueError):
    """Bytes that are no message of this protocol, or a message too large to send."""


def encode(message: Message) -> list[bytes]:
    buffers: list[bytes] = []

    def set_aside(value: object) -> object:
        if not isinstance(value, np.ndarray):
            raise TypeError(f"{type(value).__name__} cannot be sent")
        buffers.append(value.tobytes())
        header = [value.dtype.str, value.shape, len(buffers) - 1]
        return msgpack.ExtType(_ARRAY, msgpack.packb(header))

    body = msgpack.packb({"version": VERSION, **message.model_dump()}, default=set_aside)
    frames = [TOPIC_OF[type(message)].frame(message), body, *buffers]
    check_size(frames)
    return frames


def decode(frames: Sequence[bytes]) -> Message:
    check_size(frames)
    topic = topic_in(frames[0]) if len(frames) >= 2 else None
    if topic is None:
        raise WireError("no known topic")

    def take_up(code: int, header: bytes) -> object:
        dtype, shape, index = msgpack.unpackb(header)
        if code != _ARRAY or dtype not in _DTYPES or index < 0:
            raise ValueError("unknown kind of array")
        return np.frombuffer(frames[2 + index], dtype).reshape(shape)

    try:
        body = msgpack.unpackb(frames[1], ext_hook=take_up)
        if body["version"] in (VERSION, _UNCHANGED_SINCE.get(topic.name, VERSION)):
            return topic.message.model_validate(body)
        if topic.message is Heartbeat:
            names = [*LASTING, *(name for name in LASTING_IF_GIVEN if name in body)]
            return Heartbeat.model_validate({name: body[name] for name in names})
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        # The cause may quote a name, and this text is shown without a token.
        raise WireError(f"a malformed {topic.name} message") from error
    raise WireError(f"a {topic.name} message that is not of protocol version {VERSION}")


def check_size(frames: Sequence[bytes]) -> None:
    if sum(map(len, frames)) > MAX_BYTES:
        raise WireError(f"a message of more than {MAX_BYTES // 2**20} MB")
