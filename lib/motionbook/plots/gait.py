"""Pictures of walkers, shadows and their energy images."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from motionbook.gait.line import Line
from motionbook.gait.normalise import transform
from motionbook.gait.silhouette import Silhouette

BODY, SHADOW = (230, 159, 0), (0, 114, 178)  # Okabe and Ito's orange and blue


def marked(frame: np.ndarray, body: Silhouette, shadow: Silhouette) -> np.ndarray:
    """A paler copy of an (H, W, 3) frame, with the body in orange and the shadow in blue."""
    picture = frame // 2 + 110
    picture[body.mask()], picture[shadow.mask()] = BODY, SHADOW
    return picture


def around(walk: Sequence[Silhouette], margin: int = 8) -> tuple[slice, slice]:
    """The part of the frame that holds all the silhouettes, as an index."""
    boxes = np.array([silhouette.box for silhouette in walk if silhouette.area])
    left, top = np.maximum(boxes[:, :2].min(axis=0) - margin, 0)
    right, bottom = (boxes[:, :2] + boxes[:, 2:]).max(axis=0) + margin
    return slice(top, bottom), slice(left, right)


def draw_line(ax: Axes, line: Line, **style: Any) -> None:
    """Draw a line right across a picture."""
    ax.axline(tuple(line.point), tuple(line.point + line.direction), **style)


def draw_window(ax: Axes, window: np.ndarray, **style: Any) -> None:
    """Draw the outline of one of TILT's windows."""
    corners = transform(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]), window)
    ax.add_patch(plt.Polygon(corners, fill=False, **style))
