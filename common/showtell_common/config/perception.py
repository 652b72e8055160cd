"""The settings of vision, recognition and categories."""

from typing import Literal

from pydantic import Field

from showtell_common.config.fields import Location, Section

DEFAULT_MIN_CONFIDENCE = 0.5
Cue = Literal["vector", "form", "colour", "fc7", "fc8"]


def _words(text: str) -> list[str]:
    return text.split()


class VisionSettings(Section):
    threads: int = Field(1, ge=1, le=256)
    """Threads of one worker. More workers serve more stations; more threads answer each sooner.
    Unless it is set, a command or script that runs without a system uses up to four cores."""
    provider: str = "CPUExecutionProvider"
    """ONNX Runtime's provider, such as `CUDAExecutionProvider` for a GPU."""
    model: Location | None = None
    """Your own embedding model, an ONNX file, for `features = "onnx"`."""
    calibration: Location | None = None
    """The file that `showtell train calibration` made for your own model."""


class CategorySettings(Section):
    facets: dict[str, list[str]] = {
        "colour": _words("red orange yellow green blue purple pink brown black grey white"),
        "shape": _words(
            "apple ball banana book bottle bowl box can car cow cup dog duck horse key mug pear "
            "pen phone shoe spoon tomato"
        ),
    }
    """The categories of each facet, in the order in which facets are spoken."""
    features: list[Cue] = Field(["form", "colour"], min_length=1, max_length=4)
    """What categories may be learned from. How much each matters for which is learned."""
