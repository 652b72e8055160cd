"""Turns ROS's images into the JPEG, the PNG of depth and the intrinsics that showtell takes."""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from showtell_ros import Problem

Size = tuple[int, int]
LONGEST_SIDE = 1280
"""A larger picture is sent smaller."""
LONGEST_DEPTH_SIDE = 640
SHAPE_TOLERANCE = 0.02
"""The share by which the aspect ratios of a picture and its depth may differ."""
CHANNELS = {
    "rgb8": "RGB",
    "rgba8": "RGBX",
    **dict.fromkeys(("bgr8", "8UC3"), "BGR"),
    **dict.fromkeys(("bgra8", "8UC4"), "BGRX"),
    **dict.fromkeys(("mono8", "8UC1"), "L"),
    **dict.fromkeys(("yuv422", "uyvy"), "UY"),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), "YU"),
}
"""The bytes of a pixel, by encoding. In YUV, a pixel's U and its neighbour's V serve both."""
DEPTHS = {"16UC1": ("u2", 1), "mono16": ("u2", 1), "32FC1": ("f4", 1000)}
"""The type of a pixel, and the millimetres in its unit."""


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    size: Size
    own_size: Size
    """That of the image which it was made from."""


def picture_of(image: Image | CompressedImage) -> Picture:
    try:
        if isinstance(image, CompressedImage):
            picture: PIL.Image.Image = PIL.Image.open(io.BytesIO(image.data))
            is_plain = picture.format == "JPEG" and "exif" not in picture.info  # which may turn it
            if is_plain and max(picture.size) <= LONGEST_SIDE:
                return Picture(bytes(image.data), picture.size, picture.size)
        else:
            picture = _unpacked(image)
        own_size, file = picture.size, io.BytesIO()
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture.convert("RGB").save(file, "JPEG", quality=90)
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError):
        raise Problem("An image is damaged, or is no JPEG or PNG.") from None
    return Picture(file.getvalue(), picture.size, own_size)


def depth_of(depth: Image, info: CameraInfo | None, size: Size) -> tuple[bytes, list[float]]:
    """A 16-bit PNG of millimetres, and fx, fy, cx and cy for a picture of that size."""
    if depth.encoding not in DEPTHS:
        raise Problem(f"Depth must be 16UC1 or 32FC1, and not {depth.encoding}.")
    if info is None or not (np.isfinite(info.k).all() and min(info.k[0], info.k[4]) > 0):
        raise Problem("Depth is left out, since no calibrated camera_info has come.")
    for each in (depth, info):
        shapes = each.width * size[1], each.height * size[0]
        if not (each.width and math.isclose(*shapes, rel_tol=SHAPE_TOLERANCE)):
            raise Problem("Depth is left out, since it or camera_info is not of the image's shape.")
    kind, unit = DEPTHS[depth.encoding]
    values = _pixels(depth, np.dtype(f"{'>' if depth.is_bigendian else '<'}{kind}"), 1)[..., 0]
    step = math.ceil(max(values.shape) / LONGEST_DEPTH_SIDE)
    millimetres = (values[step // 2 :: step, step // 2 :: step].astype(float) * unit).round()
    known = np.where((millimetres > 0) & (millimetres <= 65535), millimetres, 0)
    file = io.BytesIO()
    PIL.Image.fromarray(known.astype("<u2")).save(file, "PNG", compress_level=1)
    return file.getvalue(), [float(info.k[at]) * size[0] / info.width for at in (0, 4, 2, 5)]


def _unpacked(image: Image) -> PIL.Image.Image:
    if (order := CHANNELS.get(image.encoding)) is None:
        raise Problem(f"The encoding {image.encoding} is none of {', '.join(CHANNELS)}.")
    pixels, size = _pixels(image, np.dtype(np.uint8), len(order)), (image.width, image.height)
    if "Y" not in order:
        mode = "L" if order == "L" else "RGB"
        return PIL.Image.frombytes(mode, size, pixels.tobytes(), "raw", order)
    # Cameras use the range of video, from 16 up, and JPEG uses all of it.
    luma, chroma = (pixels[..., order.index(each)].astype(np.float32) for each in "YU")
    u, v = (128 + (chroma[:, at::2].repeat(2, axis=1) - 128) * (255 / 224) for at in (0, 1))
    full = np.dstack([(luma - 16) * (255 / 219), u, v]).round().clip(0, 255).astype(np.uint8)
    return PIL.Image.frombytes("YCbCr", size, full.tobytes())


def _pixels(image: Image, kind: "np.dtype[Any]", channels: int) -> NDArray[Any]:
    """Rows x columns x channels, without the padding at the end of each row."""
    row = image.width * channels * kind.itemsize
    if not (0 < row <= image.step and 0 < image.height * image.step <= len(image.data)):
        raise Problem("An image's data does not fit its width, height and step.")
    shape = image.height, image.width, channels
    strides = image.step, channels * kind.itemsize, kind.itemsize
    return np.ndarray(shape, kind, image.data, strides=strides)
