"""Split body from shadow at the feet line, and say why when that cannot be done."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from motionbook.errors import UnusableRecording, remark
from motionbook.gait.feet import contour_feet, planted_feet
from motionbook.gait.foreground import large_pieces
from motionbook.gait.line import Line, peak_line, ransac_line
from motionbook.gait.passes import FPS, SHORTEST_CYCLE, travel
from motionbook.gait.silhouette import Silhouette, typical_size
from motionbook.gait.texture import gait_texture_image

FEET_FINDERS = ("planted", "contour", "peak")
SPLITS = ("below", "any", "auto")
LEAST_SHARE = 0.12  # of the foreground, for a part to count as a shadow
LEAST_ANGLE = 12  # degrees in the picture, between the shadow and the walk

NO_SHADOW = (
    "no shadow is visible on the ground: there is none, it is too soft, or the body hides it; "
    "film in direct sun, or use a method that needs no shadow"
)
ALONG = (
    "the shadow lies nearly along the walk, where it shows little of the stride; "
    "have the walker cross the sun's direction"
)
BEHIND = "the shadow falls behind the body; film from the side that it falls to, or set split=auto"

Parts = tuple[Sequence[Silhouette], Sequence[Silhouette]]


def feet_line(walk: Sequence[Silhouette], feet: str = "planted") -> Line:
    """The line by one of three finders: ours, the paper's (``contour``) or its baseline."""
    if feet == "peak":
        return peak_line(gait_texture_image(walk))
    points = planted_feet(walk) if feet == "planted" else contour_feet(walk)
    return ransac_line(points, tolerance=0.12 * typical_size(walk))


def _depths(silhouette: Silhouette, line: Line) -> np.ndarray:
    """How far below the line each pixel of the silhouette's box is: (height, width)."""
    (y, x), (across, down) = np.ogrid[silhouette.window], line.normal
    return across * x + (down * y - line.point @ line.normal)


def _parts(pairs: Iterable[tuple[Silhouette, Silhouette]]) -> Parts:
    bodies, shadows = zip(*pairs)
    return bodies, shadows


def split_below(walk: Sequence[Silhouette], line: Line) -> Parts:
    """The bodies, above the line, and the shadows, below it (section II.A.2).

    Parameters
    ----------
    walk
        The silhouettes of body and shadow together.
    line
        The feet line.

    Returns
    -------
    bodies, shadows
        One silhouette of each for every frame.

    Notes
    -----
    The chapter *Cutting the shadow from the body* explains it.

    Examples
    --------
    >>> line = Line(np.array([0, 3.5]), np.array([1.0, 0]))
    >>> [body], [shadow] = split_below([Silhouette.of(np.ones((6, 1), bool))], line)
    >>> body.area, shadow.area
    (4, 2)
    """
    sides = ((s, _depths(s, line) > 0) for s in walk)
    return _parts((s.replaced(s.crop & ~below), s.replaced(s.crop & below)) for s, below in sides)


def unmarked(silhouette: Silhouette) -> np.ndarray:
    """The part of the crop that is neither marked as shade nor the soft rim round that."""
    if not silhouette.area:
        return silhouette.crop
    square = np.ones((2 * max(1, round(0.02 * np.sqrt(silhouette.area))) + 1,) * 2, np.uint8)
    return silhouette.crop & ~cv2.dilate(silhouette.shade, square)


def _body(silhouette: Silhouette, part: np.ndarray) -> Silhouette:
    """A part of the crop as a body, without the scraps that a faint shadow leaves."""
    return silhouette.replaced(large_pieces(part, 0.05)) if silhouette.area else silhouette


def split_by_shade(walk: Sequence[Silhouette]) -> Parts:
    """The bodies and the shadows by each frame's marks alone, which suits any number of people."""
    return _parts((_body(s, unmarked(s)), s.replaced(s.shade)) for s in walk)


def split_any_way(walk: Sequence[Silhouette], line: Line, stray: float = 0.1) -> Parts:
    """The bodies and the shadows of one walker, whichever way the shadow falls.

    The marks decide, except where the line is surer. No body reaches far below it, and a shadow
    that falls towards the camera does not reach far above it. Far is how much a foot may `stray`
    from the line, as a share of the figure's size.
    """
    towards = not shadow_problem(walk, line)
    if towards and not any(silhouette.shade.any() for silhouette in walk):
        return split_below(walk, line)

    def part(silhouette: Silhouette) -> tuple[Silhouette, Silhouette]:
        depth, foot = _depths(silhouette, line), stray * np.sqrt(silhouette.area)
        rest, above, below = unmarked(silhouette), (depth < -foot) & towards, depth > foot
        body = (rest & ~below) | (silhouette.crop & above)
        shadow = (silhouette.shade & ~above) | (rest & below)
        return _body(silhouette, body), silhouette.replaced(shadow)

    return _parts(map(part, walk))


def check_walk(walk: Sequence[Silhouette]) -> None:
    """Refuse a pass that cannot give a feet line."""
    if len(walk) < SHORTEST_CYCLE:
        raise UnusableRecording(
            f"no full gait cycle: the walk lasts only {len(walk) / FPS:.1f} s; film four steps"
        )
    if travel(walk) < 1:
        raise UnusableRecording(
            "nobody walks across the picture: what moves stays in one place; film from the side"
        )


def chosen_split(walk: Sequence[Silhouette], line: Line, split: str) -> str:
    """``auto`` is the paper's ``below`` wherever that finds a shadow, and ``any`` elsewhere."""
    if split != "auto":
        return split
    return "any" if shadow_problem(walk, line) else "below"


def find_shadows(
    walk: Sequence[Silhouette], feet: str = "planted", split: str = "below"
) -> tuple[Sequence[Silhouette], Line]:
    """The shadows of one pass and their feet line, or a refusal with the cause."""
    check_walk(walk)
    line = feet_line(walk, feet)
    problem, split = shadow_problem(walk, line), chosen_split(walk, line, split)
    if problem and (split, problem) != ("any", BEHIND):
        raise UnusableRecording(problem)
    # On either side the shadow ends exactly at the line, which gives its height a steady base.
    figures = split_any_way(walk, line, stray=0)[1] if split == "any" else walk
    above, below = split_below(figures, line)
    shadows = above if problem else below
    if typical_size(shadows) ** 2 < LEAST_SHARE / 2 * typical_size(walk) ** 2:
        raise UnusableRecording(problem or NO_SHADOW)
    return shadows, line


def find_bodies(walk: Sequence[Silhouette], split: str = "below") -> Sequence[Silhouette]:
    """The bodies of one pass: the whole foreground, unless a shadow can be cut from it."""
    try:
        check_walk(walk)
        line = feet_line(walk)
    except UnusableRecording:
        return _with_shadows(walk)
    problem, split = shadow_problem(walk, line), chosen_split(walk, line, split)
    if split == "any" and problem != NO_SHADOW:
        return split_any_way(walk, line)[0]
    if problem == NO_SHADOW:
        return walk
    return _with_shadows(walk) if problem else split_below(walk, line)[0]


def is_shaded(walk: Sequence[Silhouette]) -> bool:
    """Whether over a fifth of the figure is marked as shade: more than grey clothes give."""
    return sum(int(s.shade.sum()) for s in walk) > sum(s.area for s in walk) / 5


def _with_shadows(walk: Sequence[Silhouette]) -> Sequence[Silhouette]:
    """Figures that could not be split, with a remark if they seem to have a shadow."""
    if is_shaded(walk):
        remark("the shadow could not be cut from the body, so the two were taken together")
    return walk


def shadow_problem(walk: Sequence[Silhouette], line: Line) -> str:
    """Why what lies below the line is no usable shadow, or an empty string if it is one."""
    some = walk[:: max(1, len(walk) // 16)]
    share_below, slope_below, share_aside, slope_aside = np.median(
        [_layout(silhouette.points(), line) for silhouette in some], axis=0
    )
    if share_below >= LEAST_SHARE:
        return "" if slope_below >= LEAST_ANGLE else ALONG
    if share_aside < LEAST_SHARE / 2:
        return BEHIND if np.median([_shade_offset(s) for s in some]) > 0.08 else NO_SHADOW
    return BEHIND if slope_aside >= LEAST_ANGLE else ALONG


def _layout(points: np.ndarray, line: Line) -> tuple[float, float, float, float]:
    """The share of one figure that is below the line, and the share that stands out to one side
    of an upright body; each with the angle that it makes with the line, seen from the feet."""
    depth = line.depth(points)
    columns = np.rint(points[:, 0]).astype(int)
    # The body is the tallest thing above the line, and its feet are straight below it.
    x = np.bincount(columns, depth < 0).argmax()
    feet = line.point + line.direction * (x - line.point[0]) / (line.direction[0] or 1e-9)
    aside = np.abs(columns - x) > 0.35 * (feet[1] - points[:, 1].min())

    def slope(part: np.ndarray) -> float:
        offset = (points[part] - feet).sum(axis=0)
        return np.degrees(np.arctan2(abs(offset @ line.normal), abs(offset @ line.direction)))

    return float(np.mean(depth > 0)), slope(depth > 0), np.mean(aside), slope(aside)


def _shade_offset(silhouette: Silhouette) -> float:
    """How far to the side of the body the marked shade is, as a share of the figure's height.

    Grey clothes may be marked too, but they are in line with the rest of the body.
    """
    shade, body = (np.nonzero(part)[1] for part in (silhouette.shade, unmarked(silhouette)))
    if min(len(shade), len(body)) < LEAST_SHARE * silhouette.area:
        return 0.0
    return abs(shade.mean() - body.mean()) / silhouette.box[3]
