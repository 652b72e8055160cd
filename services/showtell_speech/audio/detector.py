"""Where in a sound someone speaks. Engines make words even of noise, so this always runs first."""

import numpy as np
from numpy.typing import NDArray

from showtell_common.media.sound import Samples
from showtell_common.telemetry import load_onnxruntime
from showtell_proto.talk import RATE

FRAME = 512
FRAME_SECONDS = FRAME / RATE
BEGINS, GOES_ON = 0.5, 0.3
"""The chances of speech at which it begins, and at which it still goes on."""
FEWEST_FRAMES = 3
EDGE_FRAMES = 10
"""Frames kept before and after the speech, for its soft edges."""


class Detector:
    """Silero's voice detector, which comes with faster-whisper."""

    def __init__(self) -> None:
        load_onnxruntime()
        from faster_whisper.vad import get_vad_model  # slow to import

        self._model = get_vad_model()

    def chances(self, samples: Samples) -> NDArray[np.float32]:
        """For each frame, the chance that it is speech."""
        # The model clears the end of the array that it is given, so it gets a padded copy.
        padded = np.pad(samples.astype(np.float32), (0, FRAME + -len(samples) % FRAME))
        return np.asarray(self._model(padded), np.float32).ravel()[:-1]

    def speech_in(self, samples: Samples) -> Samples | None:
        """From the first word to the last; None if nobody speaks."""
        chances = self.chances(samples)
        if np.count_nonzero(chances >= BEGINS) < FEWEST_FRAMES:
            return None
        voiced = np.flatnonzero(chances >= GOES_ON).tolist()
        return samples[
            max(0, voiced[0] - EDGE_FRAMES) * FRAME : (voiced[-1] + 1 + EDGE_FRAMES) * FRAME
        ]
