"""Is it a shadow that a gait can be read from? It must lie on the ground, and join the feet.

Not from the paper, which has no other kind. Indoors, what is dark beside a walker is a smudge on
the floor or a shape on the wall, and either would give an energy image that means nothing.
"""

from collections.abc import Sequence

import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.gait.line import Line, fit_line
from motionbook.gait.passes import FPS, SHORTEST_CYCLE, whole_frames
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.split import NO_SHADOW, split_any_way

#: Each is a share of the body's height.
LEAST_REACH = 0.09  # from the feet line to the middle of the shadow
WIDEST_GAP = 0.3  # from the feet to the nearest part of the shadow
WIDEST_MISS = 0.2  # by which the shadow's long axis may pass the feet

ADRIFT = (
    "the shadow does not lie on the ground from the feet, and may be on a wall; "
    "film in direct sun on open ground, or use a method that needs no shadow"
)

Walk = Sequence[Silhouette]


def shadow_measures(
    figure: Silhouette, body: Silhouette, shadow: Silhouette, line: Line
) -> tuple[float, ...]:
    """One frame's reach, gap and miss, and how much of the shadow is marked as shade."""
    height, points, lying = body.box[3], body.points(), shadow.points()
    feet = points[line.depth(points) > line.depth(points).max() - 0.12 * height].mean(axis=0)
    reach = abs(np.median(line.depth(lying)))
    gap = np.linalg.norm(lying - feet, axis=1).min()
    miss = abs(float(fit_line(lying).depth(feet)))
    x, y = (lying - figure.box[:2]).astype(int).T
    return reach / height, gap / height, miss / height, figure.shade[y, x].mean()


def check_on_ground(figures: Walk, shadows: Walk, line: Line) -> None:
    """Refuse shadows that are a smudge, a part of the body, or apart from the feet."""
    few = np.s_[:: max(1, len(figures) // 12)]
    some = zip(figures[few], split_any_way(figures[few], line)[0], shadows[few])
    measures = [shadow_measures(f, b, s, line) for f, b, s in some if min(b.area, s.area) > 2]
    if not measures:
        raise UnusableRecording(NO_SHADOW)
    reach, gap, miss, marked = np.median(measures, axis=0)
    has_marks = any(figure.shade.any() for figure in figures)  # ready-made masks have none
    if reach < LEAST_REACH or (has_marks and marked < 0.5):
        raise UnusableRecording(NO_SHADOW)
    if gap > WIDEST_GAP or miss > WIDEST_MISS:
        raise UnusableRecording(ADRIFT)


def whole_shadows(figures: Walk, shadows: Walk, line: Line) -> Walk:
    """The longest stretch of a pass's `shadows` that is in view, if they are real ones."""
    check_on_ground(figures, shadows, line)
    whole = whole_frames(shadows)
    if len(whole) >= 1.5 * SHORTEST_CYCLE:
        return whole
    walker = whole_frames(split_any_way(figures, line)[0])
    if len(whole) < 0.6 * len(walker):
        raise UnusableRecording(
            f"the shadow runs out of the picture: the walker is in view for "
            f"{len(walker) / FPS:.1f} s, but all of the shadow for only {len(whole) / FPS:.1f} s; "
            "stand back, or film when the sun is higher"
        )
    return whole
