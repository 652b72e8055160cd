from contextlib import suppress

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from showtell_proto.base import VERSION
from showtell_proto.codec import MAX_BYTES, WireError, decode, encode
from showtell_proto.commands import Command, Rename
from showtell_proto.media import Look, Preview
from showtell_proto.sight import Instances, Roi
from showtell_proto.topics import TOPICS
from showtell_proto.work import Job

IMAGE = np.arange(6 * 8 * 3, dtype=np.uint8).reshape(6, 8, 3)
MAP = np.ones((6, 8), np.uint8)
LOOK = Look(
    sender="a", run="r", image=IMAGE, instances=[Instances(things=[], people=MAP, hands=MAP)]
)


def test_arrays_travel_as_raw_buffers():
    frames = encode(LOOK.model_copy(update={"image": IMAGE[::-1]}))
    assert frames[0] == b"look/r/"
    assert frames[2] == IMAGE[::-1].tobytes()
    back = decode(frames)
    assert np.array_equal(back.image, IMAGE[::-1])
    assert np.array_equal(back.instances[0].hands, MAP)
    roi = Roi(box=(0, 0, 8, 6), size=(8, 6), depth=np.ones((6, 8), np.float32))
    assert decode(encode(Job(sender="a", detect=[roi]))).detect[0].depth.dtype == np.float32


@given(st.text(), st.integers(0, 2**63 - 1))
def test_a_command_comes_back_as_it_was_sent(name, object_id):
    command = Command(sender="a", source="test", order=Rename(object=object_id, name=name))
    assert decode(encode(command)) == command


def test_another_version_is_refused():
    topic, body, *buffers = encode(Preview(station="main", jpeg=b"x"))
    newer = msgpack.packb(msgpack.unpackb(body) | {"version": VERSION + 1})
    with pytest.raises(WireError, match="protocol version"):
        decode([topic, newer, *buffers])


def test_a_job_of_version_2_is_refused_although_its_fields_would_fit():
    with pytest.raises(WireError, match="protocol version"):
        decode([b"job/a/", msgpack.packb({"version": 2, "id": "a", "sender": "b"})])


def test_the_sender_refuses_an_oversized_message():
    with pytest.raises(WireError, match="MB"):
        encode(Preview(station="main", jpeg=bytes(MAX_BYTES)))


@given(st.sampled_from(TOPICS), st.lists(st.binary(max_size=40), max_size=3))
def test_noise_is_a_wire_error(topic, rest):
    with pytest.raises(WireError):
        decode([topic.prefix(), *rest])


@given(st.data())
def test_a_damaged_message_is_refused_or_still_well_typed(data):
    frames = encode(LOOK)
    body = bytearray(frames[1])
    body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
    try:
        message = decode([frames[0], bytes(body), *frames[2 : data.draw(st.integers(2, 5))]])
    except WireError:
        return
    assert isinstance(message, Look)
    assert message.image is None or message.image.dtype == np.uint8


PACKABLE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats()
    | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.name)
@settings(max_examples=15)
@given(data=st.data())
def test_any_values_under_the_right_keys_are_refused_or_well_typed(topic, data):
    fields = dict.fromkeys(topic.message.model_fields, PACKABLE)
    body = data.draw(st.fixed_dictionaries({}, optional=fields)) | {"version": VERSION}
    with suppress(WireError):
        assert isinstance(decode([topic.prefix(), msgpack.packb(body)]), topic.message)


@given(PACKABLE | st.tuples(st.sampled_from(["|u1", "<f4", "|O"]), PACKABLE, PACKABLE))
def test_a_false_array_header_is_a_wire_error(header):
    topic, body, *buffers = encode(LOOK)
    false = msgpack.unpackb(body) | {"image": msgpack.ExtType(1, msgpack.packb(header))}
    with pytest.raises(WireError):
        decode([topic, msgpack.packb(false), *buffers])
