"""Silhouettes that someone else has made, in the forms that gait researchers keep them in."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from motionbook.gait.foreground import clean
from motionbook.gait.passes import travel
from motionbook.gait.silhouette import Silhouette


def are_crops(walk: list[Silhouette]) -> bool:
    """Whether each frame was cropped and scaled to the figure, as GaitSet and OpenGait do."""
    shown = [silhouette for silhouette in walk if silhouette.area]
    if not shown:
        return False
    heights = [s.box[3] / s.frame_shape[0] for s in shown]
    return bool(np.median(heights) > 0.95 and travel(shown) < 1)


def read_masks(frames: Iterable[np.ndarray], on_white: bool = False) -> list[Silhouette]:
    """The silhouettes in (H, W, 3) frames that hold 0 and 255, or 0 and 1."""
    middle = 127 if any(frame.max() > 1 for frame in frames) else 0
    walk = [Silhouette.of(clean((frame[..., 1] > middle) ^ on_white)) for frame in frames]
    if not are_crops(walk):
        return walk
    # A crop touches the edges and is whole all the same: the camera saw beyond them.
    rows, columns = walk[0].frame_shape
    return [replace(silhouette, seen=(-1, -1, columns + 1, rows + 1)) for silhouette in walk]
