"""The simulator's pictures, for a program that has no camera or footage yet."""

from showtell_capture.cameras.sim import Scene, Shot, render
from showtell_capture.cameras.sim.programme import parse_programme

__all__ = ["Shot", "frame_at"]


def frame_at(acts: str, seconds: float, *, take: int = 0) -> Shot:
    """What the simulator's left eye sees after so many seconds of these acts, with the truth.

        image = frame_at("red cup", 5).image

    The room is empty for the first two seconds and after the last act. Each `take` has another
    person, who holds the objects in another way.
    """
    script = parse_programme(acts)
    has_table = any(act.kind in ("bench", "table") for act in script)
    return render(Scene(person=take, take=take, stereo=False, bench=has_table), script, seconds)
