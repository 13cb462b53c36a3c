"""The pictures in which the gait methods show what they saw."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from motionbook.gait.line import Line
from motionbook.gait.passes import in_view
from motionbook.gait.silhouette import Silhouette
from motionbook.methods.panels import Panel

Walk = Sequence[Silhouette]


def telling_moment(walk: Walk) -> int:
    """The middle one of the frames that have a figure in them, and a whole one if possible."""
    shown = np.flatnonzero(in_view(walk)).tolist()
    whole = [time for time in shown if not walk[time].is_cut]
    times = whole or shown or range(len(walk))
    return int(times[len(times) // 2])


def frame_at(frames: Iterable[np.ndarray], time: int) -> np.ndarray:
    """One frame of a stream."""
    return next(islice(frames, time, None))


def parts_panel(frame: np.ndarray, parts: dict[str, Silhouette], line: Line | None = None) -> Panel:
    """A frame with named parts of its figure tinted, and the feet line across it."""
    lines = {}
    if line is not None:
        reach = np.linspace(-1, 1, 400)[:, None] * sum(frame.shape)
        points = line.point + reach * line.direction
        lines["feet line"] = points[((points >= 0) & (points < frame.shape[1::-1])).all(axis=1)][
            None
        ]
    regions = {name: part.mask() for name, part in parts.items()}
    return Panel(" and ".join(parts).capitalize(), frame, regions, lines)


def cycle_panels(images: Iterable[np.ndarray]) -> Iterator[Panel]:
    """The energy images of the first and the last cycle."""
    for name, image in zip(("first", "last"), images):
        yield Panel(f"Energy image, {name} cycle", image.clip(0, 1))
