"""The JPEG pictures and PNG masks that travel on the bus and lie in the database."""

import cv2
import numpy as np

from showtell_common.errors import ShowtellError
from showtell_proto.base import ByteMap, Image


def encode_jpeg(picture: Image, quality: int = 92) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def encode_mask(mask: ByteMap) -> bytes:
    return cv2.imencode(".png", mask, [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()


def decode(data: bytes, flags: int = cv2.IMREAD_COLOR) -> Image:
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if data else None
    if picture is None:
        raise ShowtellError("A view's picture or mask is damaged.")
    return picture


def decode_view(picture: bytes, mask: bytes) -> tuple[Image, ByteMap]:
    colours, shape = decode(picture), decode(mask, cv2.IMREAD_GRAYSCALE)
    if colours.shape[:2] != shape.shape or not shape.any():
        raise ShowtellError("A view's mask is empty or does not fit its picture.")
    return colours, shape
