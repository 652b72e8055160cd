"""How large a picture may be, and the size that it is brought down to."""

import math

from showtell_common.errors import ShowtellError

MAX_PIXELS = 120_000_000
KEPT_PIXELS = 3840 * 1080
"""Two full HD eyes side by side: up to here a frame keeps the size that it was calibrated at."""


def kept_size(width: int, height: int, name: str) -> tuple[int, int]:
    if width * height > MAX_PIXELS:
        raise ShowtellError(
            f"{name} is {width} x {height} pixels, and the limit is {MAX_PIXELS // 10**6} "
            "megapixels.",
            "too_large",
        )
    scale = min(1.0, math.sqrt(KEPT_PIXELS / max(1, width * height)))
    return max(1, int(width * scale)), max(1, int(height * scale))
