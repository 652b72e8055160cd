"""The numbers that decide what the detector reports, and what it costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InstanceParameters:
    faintest: float = 0.3
    """A thing needs one cell with this probability. If it is higher, faint things are missed."""
    same_box: float = 0.4
    """Cells whose boxes overlap by more, as intersection over union, are one thing. If it is
    higher, large things fall apart, and if it is lower, things that touch are taken for one."""
    close_margin: float = 1.5
    """A close window's side over the thing's. Raise it for faster things and coarser masks."""
    smallest_window: float = 0.3
    """A share of the frame's shorter side, to which the window of a small thing grows. Raise it for
    more surroundings and coarser masks."""
    wide_margin: float = 3
    """It never grows beyond so many times the thing's side. Raise it, and specks are lost."""
    closer_share: float = 0.6
    """A second look is taken if its window is less than this share of the first. Raise it for
    finer masks and more time."""
    growth: float = 0.2
    """Where a window cuts a thing off, this share of its length is taken to lie beyond. Raise it,
    and the next window is wider."""
    close_patches: int = 128
    """DINOv2 patches for a close window. Time grows in step."""
    scene_patches: int = 352
    """DINOv2 patches for a still picture and for each of its tiles. Time grows in step."""
    coarsest_patch: float = 48
    """Pixels. A picture is tiled until no patch is wider. Raise it, and small things are lost."""
    finest_patch: float = 20
    """Pixels. Even a crowd is not tiled beyond this. Raise it, and heaps are undercounted."""
    crowd: int = 5
    """So many small things are a crowd, which is tiled. Raise it for speed and coarser masks."""
    large_patches: float = 3.5
    """A thing that spans fewer patches is small. Raise it, and more pictures are tiled."""
    tile_share: float = 0.6
    """A tile's side over its window's. Raise it for more overlap, and more levels of tiles."""
    tile_levels: int = 2
    """How often a tile may be tiled again. Each level takes four times as long as the last."""
    least_listed_score: float = 0.35
    """Of a thing in a still picture. Raise it for a shorter list and more misses."""
    least_whole_score: float = 0.6
    """A large thing with this score is not replaced by what tiles find in it. Raise it, and prints
    are listed as things."""
    same_area: float = 0.5
    """Two instances that share more of the smaller one are one thing. Raise it for more doubles."""
