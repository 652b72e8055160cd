"""What the user is told when the camera cannot see, or cannot see well."""

import cv2
import numpy as np

from showtell_common.imaging.regions import Map

COVERED = "The camera seems to be covered, or it is completely dark."
DARK = "It is too dark for the camera to see."
SWAPPED = "The left and right eyes are swapped."
MISFIT = "The calibration does not fit the frames: calibrate this camera again."
TOO_FAR = "Bring it closer to the camera."
TOO_NEAR = "Hold it a little farther from the camera."
TOO_SMALL = "The object is too small in the picture: bring it closer."
TOO_DARK = "It is too dark to make out an object."
TWO_OBJECTS = "This looks like two objects: show one at a time."
ONLY_PERSON = "It shows a person, and no object."

DARKEST = 28
"""The grey level that the brightest spot must reach."""
GLOOMY = 60
"""If no object is found and hardly a spot is brighter, the light is blamed."""
DIM = 80
FAINTEST_EDGE = 0.6
FAINTEST_EDGE_WHEN_DIM = 1.5
FAINTEST_EDGE_IN_GLOW = 4.0
"""Grey levels. The less a picture looks like a lit wall, the more it must show."""


def exposure_hint(small: Map) -> str | None:
    """Judges a small picture. Even a plain wall has an edge or a speck, and a cover has none."""
    coarse = cv2.pyrDown(small).astype(np.float32)
    grey = cv2.cvtColor(coarse, cv2.COLOR_BGR2GRAY)
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.8)
    detail = np.abs(smooth - cv2.GaussianBlur(smooth, (0, 0), 2))[4:-4, 4:-4]
    edge = float(detail.max(initial=0))
    if cv2.blur(coarse, (3, 3)).max() < DARKEST:
        return DARK if edge >= FAINTEST_EDGE else COVERED
    blue, green, red, _ = cv2.mean(coarse)
    if red > 2.5 * max(blue, green):  # light through a finger
        needed = FAINTEST_EDGE_IN_GLOW
    else:
        needed = FAINTEST_EDGE_WHEN_DIM if max(blue, green, red) < DIM else FAINTEST_EDGE
    return COVERED if edge < needed else None


def light_hint(small: Map) -> str | None:
    """For a small picture in which no object was found."""
    return TOO_DARK if (small > GLOOMY).mean() < 0.01 else None
