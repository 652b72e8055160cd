"""The numbers that decide what is tracked and held, and what that costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WindowParameters:
    """Time grows in step with the patches of a pass, and smaller things are found."""

    close_patches: int = 121
    """For a look at one thing."""
    scan_patches: int = 192
    """For a look at what has changed in a frame."""
    photo_patches: int = 352
    """For a photo, and for each of its tiles."""
    most_patches: int = 560
    """A pass gets up to so many if it then needs no tiles. Raise it, and large things break up."""
    close_margin: float = 1.5
    """A close window's side over the thing's. Raise it for faster things and coarser masks."""
    smallest_window: float = 0.3
    """A share of the frame's shorter side, to which the window of a small thing grows. Raise it for
    more surroundings and coarser masks."""
    wide_margin: float = 3
    """It never grows beyond so many times the thing's side. Raise it, and specks are lost."""
    arm_metres: float = 0.32
    """The side of the papers' window. Raise it for more of the arm, and coarser masks."""
    closer_share: float = 0.6
    """A second look is taken if its window is less than this share of the first. Raise it for
    finer masks and more time."""
    growth: float = 0.2
    """Where a window cuts a thing off, this share of its length is taken to lie beyond. Raise it,
    and the next window is wider."""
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
    """Of a thing that nobody shows. Raise it for a shorter list and more misses."""
    least_whole_score: float = 0.6
    """A large thing with this score is not replaced by what tiles find in it. Raise it, and prints
    are listed as things."""
    same_area: float = 0.5
    """Two instances that share more of the smaller one are one thing. Raise it for more doubles."""


@dataclass(frozen=True)
class GateParameters:
    changed_share: float = 0.001
    """The share of the frame that must change for a scan. Raise it, and small things are missed."""
    scan_seconds: float = 0.19
    """Between two scans of a changing scene. Raise it for less work, and later first names."""
    holding_scan_seconds: float = 0.95
    """The same while only the held thing and people change. Raise it, and a wrong choice lasts."""
    smallest_scan: float = 0.6
    """A share of the frame's shorter side. Raise it for more surroundings and coarser masks."""
    idle_seconds: float = 3.0
    """A station is idle once nothing has changed for this long, and then looks at fewer frames."""
    recount_seconds: float = 8.0
    """A station that keeps count and is never idle searches this long after a change. Raise it for
    less work, and things are missed later."""
    first_sight_seconds: float = 0.25
    """A place that was never seen is room once it has been still this long. Raise it, and clutter
    misleads the detector for longer."""
    takeover_seconds: float = 3.0
    """A change that is no tracked thing is room after this long. Raise it, and the place from which
    a thing was taken looks new for longer."""
    moved_share: float = 0.4
    """If this share of the room differs, the camera has moved. Raise it, and a room is trusted for
    longer while the camera drifts."""
    nearer_share: float = 0.15
    """What is nearer than the room by this share is new. Raise it, and flat things are missed."""


@dataclass(frozen=True)
class HoldingParameters:
    """A thing's evidence is its score times the probability that it is shown, from 0 to 1."""

    candidate_evidence: float = 0.15
    """From this on, a thing gets a close look. Raise it for less work and more misses."""
    start_evidence: float = 0.3
    """From this on, it is held. Raise it for fewer false showings and more missed objects."""
    keep_evidence: float = 0.15
    """Below this, it is no longer held. Raise it, and showings end sooner."""
    photo_evidence: float = 0.2
    """The same as `start_evidence` for a photo, which gives only one chance."""
    gripped: float = 0.9
    """The probability that a thing which moves in a hand is shown."""
    least_travel: float = 1.5
    """Map pixels that it must have moved for that. Raise it, and a pick-up is noticed later."""
    brush_seconds: float = 0.39
    """A hand that is gone sooner has only passed over it. Raise it, and what is put down quickly
    cannot be named as "this"."""
    usual_size: float = 0.15
    """A share of the frame's shorter side. A smaller thing needs more evidence. Raise it, and fewer
    gaps between fingers and fewer small things are held."""
    centre_spread: float = 0.25
    """How far from the middle shown things lie, as a share of the frame. Raise it, and large things
    at the edge win over small ones in the middle."""
    edge_weight: float = 0.5
    """A factor for each edge of the frame that a thing reaches. Raise it, and laptops win."""
    switch_ratio: float = 1.5
    """Another thing takes over if it is so many times as prominent. Raise it, and a wrong choice
    lasts. If it is nearly as prominent, the user is told to show one at a time."""
    rival_share: float = 0.5
    """In a photo, a second thing this prominent gives that hint. Raise it for fewer hints."""
    least_contact: float = 0.1
    """The share of a thing's surroundings that must be person for it to be touched."""
    person_share: float = 0.04
    """The share of a photo from which it shows a person. Raise it, and more of the things around
    people count as shown."""
    stray_person_share: float = 0.005
    """A smaller share of a thing's window that seems to be person is a slip of the detector. Raise
    it, and things between two fingertips are measured as if they lay."""
    least_side: int = 16
    """Pixels of the frame along a thing. A smaller one is reported as too small."""


@dataclass(frozen=True)
class TrackingParameters:
    least_score: float = 0.2
    """An instance with less neither starts nor continues a track. Raise it, and tracks break."""
    least_affinity: float = 0.1
    """Of a track's box and an instance's. Raise it, and a fast thing gets a new track."""
    same_place: float = 0.3
    """The overlap of a still thing's box with its instance's. Raise it for more doubles."""
    least_resemblance: float = 0.45
    """The cosine of their appearances. Raise it, and a thing that is turned gets a new track."""
    room_resemblance: float = 0.8
    """The same for an instance that looks like the learned room. Raise it, and a held thing is lost
    before a wall of its own colour."""
    novelty: float = 0.5
    """A thing's mean foreground, from -1 to 1. Above this it has arrived, and below the negative it
    is room. Raise it, and more furniture is taken for held."""
    smoothing: float = 0.5
    """The weight of the newest score against those before. Raise it, and one miss counts more."""
    rest_seconds: float = 0.59
    """A thing lies once it has been still this long. Raise it, and it is put down later."""
    gone_seconds: float = 0.59
    """A track ends once its thing has been missed this long. Raise it, and the next thing at that
    place continues it more often."""
    hidden_seconds: float = 3.0
    """The same while a person is in front of it. Raise it, and a taken thing is listed longer."""
    dormant_seconds: float = 10.0
    """A lying thing that was lost is found again if its pixels come back, until its place has
    looked otherwise for this long. Raise it for more work."""
    tremor: float = 0.3
    """Map pixels. No hand is steadier. Raise it, and a steadily held thing is furniture."""
    still_share: float = 0.6
    """So many of a still thing's edges are in place. Raise it, and a shadow counts as movement."""
    busy_share: float = 0.005
    """The share of the frame that moves while somebody is busy. What never moves meanwhile is
    furniture. Raise it, and furniture is held for longer."""
    least_likeness: float = 0.5
    """A box is carried to a match that correlates this well. Raise it for more detections."""
    sure_likeness: float = 0.7
    near_overlap: float = 0.7
    """The held thing needs that better match once its box overlaps the last detection by less than
    this. Raise either for more work and a truer box."""
    shifted_likeness: float = 0.9
    """Such a match keeps a placed thing that the detector misses. Raise it, and a nudge ends it."""
    look_seconds: float = 1.05
    """Between two detections of the held thing. Raise it for less work and an older outline."""
    doubt_seconds: float = 0.09
    """The same while its match is in doubt or it begins to move, and after a sudden change, from
    which the pauses double. Raise it, and a fast thing is lost more often."""
    least_view_seconds: float = 0.16
    """Between two views of the held thing while memory is not sure of it. Raise it for less work,
    later names and lessons with fewer sides."""
    lacking_seconds: float = 0.89
    """Between two views of a thing that nobody holds, while memory asks for them."""
    same_side: float = 0.7
    """A thing whose appearance has a lower cosine with that of its last view is described again.
    Raise it for more views, and a slow swap is noticed sooner."""
    sudden_levels: float = 12.0
    """Grey levels from one frame to the next. Raise it, and more swaps wait for the next view."""
    sudden_ratio: float = 2.0
    """A sudden change is also so many times the usual one."""
    crossing_seconds: float = 0.89
    """A thing without a hand is given this long to cross the frame's edge. Raise it for fewer views
    of a part, and a later name for what stays at the edge."""
    passing_views: int = 3
    """Detections of a thing that moves without being held. Raise it for surer names."""
    least_described_score: float = 0.45
    """Of a thing that nobody has shown. Raise it, and fewer lying things are named."""


@dataclass(frozen=True)
class Pace:
    """Seconds between looks that are not urgent. Raise them for less work and older answers."""

    alert: float
    """Every frame is described for this long after a thing is taken up or changes suddenly. If it
    is not 0, so is each in which the thing matches nowhere, and a lost one has each scanned."""
    shortest: float
    longest: float
    growth: float
    """A steady showing's pause is so many times as long as the thing has been calm beyond `alert`,
    within those two limits."""
    clutter: float
    """Between any two things that have always lain there, while someone is busy."""
    beside_held: float
    """The same while a thing is held."""
    scan: float
    expected_scan: float
    """These replace `scan_seconds` and `holding_scan_seconds` while someone handles a thing."""

    def pause(self, calm_seconds: float) -> float:
        return min(max(self.growth * (calm_seconds - self.alert), self.shortest), self.longest)


LIVE_PACE = Pace(
    alert=0,
    shortest=0.89,
    longest=2.9,
    growth=3,
    clutter=0.59,
    beside_held=2.9,
    scan=0.95,
    expected_scan=2.9,
)
"""Memory asks a station for more views as soon as one does not fit."""
FILE_PACE = Pace(
    alert=0.3,
    shortest=0,
    longest=0.89,
    growth=1,
    clutter=0,
    beside_held=0,
    scan=0.19,
    expected_scan=0.95,
)
"""A file is judged only at its end, and may end at any time."""
WINDOWS, GATE = WindowParameters(), GateParameters()
HOLDING, TRACKING = HoldingParameters(), TrackingParameters()
