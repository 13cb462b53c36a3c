"""Pictures of walkers, shadows and their energy images."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from motionbook.gait.line import Line
from motionbook.gait.normalise import transform
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.tilt import look_through
from motionbook.plots.style import COLOURS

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


def show_part(image: np.ndarray, box: tuple[slice, slice], vmax: float | None = None) -> Axes:
    """Show a part of an (H, W) image, dark on white, on axes that count the frame's pixels."""
    (rows, columns), (_, ax) = box, plt.subplots(figsize=(5.2, 3.2))
    ax.imshow(image, cmap="gray_r", vmax=vmax)
    ax.set(xlim=(columns.start, columns.stop), ylim=(rows.stop, rows.start))
    ax.set(xlabel="x (pixels)", ylabel="y (pixels)")
    return ax


def draw_line(ax: Axes, line: Line, **style: Any) -> None:
    """Draw a line right across a picture."""
    ax.axline(tuple(line.point), tuple(line.point + line.direction), **style)


def draw_window(ax: Axes, window: np.ndarray, **style: Any) -> None:
    """Draw the outline of one of TILT's windows."""
    corners = transform(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]), window)
    ax.add_patch(plt.Polygon(corners, fill=False, **style))


def show_windows(image: np.ndarray, windows: Mapping[str, np.ndarray]) -> None:
    """Show an (H, W) image with one or two named windows on it, and what each of them shows."""
    widths = [image.shape[1] / image.shape[0], *[1] * len(windows)]
    size = (5.6, min(5.6 / sum(widths), 2.4) + 0.3)
    _, (ax, *views) = plt.subplots(1, len(widths), figsize=size, width_ratios=widths)
    ax.imshow(image)
    ax.set_axis_off()
    styles = zip(COLOURS[3::2], ("dashed", "solid"))
    for view, (name, window), (colour, style) in zip(views, windows.items(), styles):
        draw_window(ax, window, color=colour, ls=style, lw=2)
        view.imshow(look_through(image, window, 120))
        view.set(title=f"{name} ({style})", xticks=[], yticks=[])
    plt.show()
