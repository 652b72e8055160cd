"""The page on which a person checks the labels. It draws them over the pictures themselves."""

from collections import Counter
from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from showtell.labelling.picture import NOTICE, Picture, Split

HEADINGS: dict[Split | None, str] = {"train": "Training", "val": "Validation", None: "Set aside"}
HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Labels to check</title>
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; overflow-wrap: anywhere }
body { margin: 1.5rem }
th, td { padding: 0.1rem 1rem 0.1rem 0; text-align: right; overflow-wrap: normal }
th:first-child { text-align: left; overflow-wrap: anywhere }
section { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(280px, 1fr)) }
figure { margin: 0; font-size: 13px }
figure a { display: block; position: relative; overflow: hidden }
img { display: block; width: 100%; height: auto }
svg { position: absolute; inset: 0; width: 100%; height: 100% }
polygon { fill: currentColor; fill-opacity: 0.15; stroke: currentColor; stroke-width: 2px;
  vector-effect: non-scaling-stroke }
bdi { position: absolute; padding: 0 3px; color: black; font-size: 11px; white-space: nowrap;
  opacity: 0.85 }
a:hover svg, a:hover bdi { opacity: 0.15 }
</style>
<h1>Labels to check</h1>
"""


def review_page(
    classes: Sequence[str], pictures: Sequence[Picture], notes: Sequence[str], doubt: float
) -> str:
    """A picture that is set aside also shows the nameless things with a confidence over `doubt`."""
    # Steps of the golden angle keep the hues of any number of classes apart.
    colours = {name: f"hsl({137.5 * place} 90% 65%)" for place, name in enumerate(classes)}
    parts = {split: [e for e in pictures if e.split == split] for split in HEADINGS}
    counts = [Counter(name for e in part for name in e.names) for part in parts.values()]
    lines = [HEAD, *(f"<p>{escape(each)}</p>" for each in (NOTICE, *notes))]
    lines.append("<table><tr><th>Labels" + "".join(f"<th>{e}" for e in HEADINGS.values()))
    for name in classes:
        lines.append(f"<tr><th>{escape(name)}" + "".join(f"<td>{e[name]}" for e in counts))
    lines.append("</table>")
    for split, part in parts.items():
        if part:
            figures = (_figure(each, colours, doubt) for each in part)
            lines += [f"<h2>{HEADINGS[split]} ({len(part)})</h2><section>", *figures, "</section>"]
    return "\n".join(lines)


def _figure(picture: Picture, colours: dict[str, str], doubt: float) -> str:
    (width, height), address = picture.size, quote(picture.path)
    outlines, tags = "", ""
    for thing in picture.things:
        may_be_taught = thing.candidates or thing.confidence > doubt
        if thing.name or (picture.doubt and may_be_taught):
            colour = colours.get(thing.name or "", "silver")
            points = " ".join(f"{x},{y}" for x, y in thing.outline)
            outlines += f'<polygon color="{colour}" points="{points}"/>'
            x, y = thing.box[0] / width, thing.box[1] / height
            # A tag slides left as it nears the right edge, so that it stays whole.
            place = f"left: {x:.1%}; translate: -{x**3:.0%}; top: max(0px, {y:.1%} - 16px)"
            text = escape(f"{thing.name or '?'} {thing.confidence:.0%}")
            tags += f'<bdi style="background: {colour}; {place}">{text}</bdi>'
    caption = picture.file_name
    if picture.time is not None:
        caption += f", at {picture.time:.1f} s"
    elif not picture.source.startswith(f"{picture.stem}."):
        caption += f", from {picture.source}"
    reason = f"<br><b>{escape(picture.doubt)}</b>" if picture.doubt else ""
    return (
        f'<figure><a href="{address}"><img loading="lazy" src="{address}" width="{width}" '
        f'height="{height}" alt="{escape(", ".join(picture.names) or "No label")}">'
        f'<svg viewBox="0 0 {width} {height}">{outlines}</svg>{tags}</a>'
        f"<figcaption>{escape(caption)}{reason}</figcaption></figure>"
    )
