"""What all plots share, and the pictures of a plain evaluation."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from matplotlib.figure import Figure as Plot

from showtell.lab.evaluation.clips import Clip
from showtell.lab.evaluation.scores import ScoredAnswer, Tally
from showtell_common.features.distances import spread_over
from showtell_common.imaging.codecs import decode, decode_view
from showtell_common.imaging.resampling import resized
from showtell_proto.base import Image
from showtell_proto.sight import Detection

TILE = 112
TILES = 8
MOST_MISSES = 40
LONGEST_LABEL = 24
SHEET_COLUMNS, SHEET_VIEWS = 20, 2000


@contextmanager
def plotted(path: Path, width: float, height: float) -> Iterator[Plot]:
    """A plot of so many inches, saved on leaving. Names stay text, whatever they hold."""
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(Glyph .* missing|Matplotlib currently does not)")
        plot = Plot((width, height), dpi=110, layout="constrained")
        yield plot
        plot.savefig(path)


def short(name: str) -> str:
    return name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…"


def plot_confusion(answers: Sequence[ScoredAnswer], names: Sequence[str], path: Path) -> None:
    answers = [answer for answer in answers if answer.trial != "left_untaught"]
    columns = {name: index for index, name in enumerate(names)}
    counts = np.zeros((len(names) + 2, len(names) + 2), int)
    for answer in answers:
        clip, verdict = answer.clip, answer.verdict
        row = columns.get(clip.name, -2) if clip.name else -1
        unnamed = -1 if verdict.state == "nothing" else -2
        counts[row, columns[verdict.name] if verdict.name else unnamed] += 1
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    side = min(4.5 + 0.16 * len(counts), 40)
    with plotted(path, side, side) as plot:
        axes = plot.add_subplot(xlabel="answer", ylabel="shown", title="Test showings")
        axes.imshow(np.where(np.eye(len(counts)), shares, -shares), "RdBu", vmin=-1.2, vmax=1.2)
        labels, places = [short(name) for name in names], range(len(counts))
        axes.set_xticks(places, [*labels, "(unknown)", "(nothing)"], rotation=90, fontsize=8)
        axes.set_yticks(places, [*labels, "(never taught)", "(no object)"], fontsize=8)
        for y, x in np.argwhere(counts).tolist():
            colour = "white" if shares[y, x] > 0.6 else "black"
            axes.text(x, y, counts[y, x], ha="center", va="center", fontsize=8, color=colour)


def plot_confidence(bins: Mapping[str, Tally], path: Path) -> None:
    """A reliability diagram. The points of an honest confidence lie on the diagonal."""
    filled = {float(middle): tally for middle, tally in bins.items() if tally.of}
    with plotted(path, 5, 5) as plot:
        axes = plot.add_subplot(xlabel="confidence", ylabel="share of best guesses that are right")
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--")
        axes.plot(list(filled), [tally.count / tally.of for tally in filled.values()], "o-")
        for middle, tally in filled.items():
            place = middle, tally.count / tally.of
            axes.annotate(str(tally.of), place, xytext=(-4, 7), textcoords="offset points")
        axes.set(xlim=(0, 1), ylim=(0, 1.05), title="Each point with its number of answers")


def plot_misses(misses: Sequence[tuple[Clip, str]], path: Path) -> None:
    """One row for each clip and its caption: a frame, then views with their masks."""
    shown = misses[:MOST_MISSES]
    with plotted(path, 9.5, 0.6 + 1.35 * len(shown)) as plot:
        more = f" (the first {len(shown)})" * (len(shown) < len(misses))
        plot.suptitle(f"Misses: {len(misses)}{more}")
        for row, (clip, caption) in enumerate(shown, start=1):
            axes = plot.add_subplot(len(shown), 1, row)
            axes.imshow(_strip(clip)[..., ::-1])
            source = "/".join(Path(clip.source).parts[-2:])
            axes.set_title(f"{source[-60:]}: {caption}", loc="left", fontsize=9)
            axes.set_axis_off()


def plot_lessons(lessons: Sequence[Sequence[Detection]], path: Path) -> None:
    """A contact sheet of the views that the lessons have stored, with a gap after each lesson."""
    gap, most = np.full((TILE, TILE, 3), 255, np.uint8), -(-SHEET_VIEWS // max(len(lessons), 1))
    tiles = [tile for views in lessons for tile in (*_tiles(views, most), gap)] or [gap]
    tiles += [gap] * (-len(tiles) % SHEET_COLUMNS)
    rows = [np.hstack(tiles[at : at + SHEET_COLUMNS]) for at in range(0, len(tiles), SHEET_COLUMNS)]
    path.write_bytes(cv2.imencode(".png", np.vstack(rows))[1].tobytes())


def caption(answer: ScoredAnswer) -> str:
    verdict = answer.verdict
    told = short(verdict.name or verdict.state)
    if verdict.candidates:
        told += f" ({' or '.join(map(short, verdict.candidates))})"
    if verdict.guesses:
        told += "" if verdict.name else f", perhaps {short(verdict.guesses[0].name)}"
        told += f" at {verdict.confidence:.2f}"
    return f"{told}, when left untaught" if answer.trial == "left_untaught" else told


def _strip(clip: Clip) -> Image:
    tiles = [resized(decode(clip.still), (TILE, TILE)), *_tiles(clip.detections, TILES)]
    return np.hstack([*tiles, np.full((TILE, TILE * (TILES + 1 - len(tiles)), 3), 255, np.uint8)])


def _tiles(views: Sequence[Detection], most: int) -> Iterator[Image]:
    for view in (views[place] for place in spread_over(len(views), most)):
        picture, mask = (resized(e, (TILE, TILE)) for e in decode_view(view.picture, view.mask))
        outlines, _ = cv2.findContours(mask // 128, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        tile = np.where(mask[..., None] > 127, picture, picture // 2)
        yield np.asarray(cv2.drawContours(tile, outlines, -1, (0, 255, 0)))
