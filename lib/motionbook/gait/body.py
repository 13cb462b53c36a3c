"""The body alone, whole, and facing right, however it was filmed. Not from the paper."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import median_filter
from scipy.signal import savgol_filter

from motionbook.gait.cycles import check_length
from motionbook.gait.energy import ROWS, draw, shift
from motionbook.gait.passes import FPS, centres, heights, is_head_on, travel, whole_frames
from motionbook.gait.shade import standing
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.split import find_bodies, is_shaded, split_by_shade

Walk = Sequence[Silhouette]


def off_the_floor(body: Silhouette) -> Silhouette:
    """The body without what lies flat round its feet, such as the rest of a shadow."""
    if not body.area:
        return body
    crop, height = body.crop, body.box[3]
    knees, foot = round(0.7 * height), np.ones((1, 2 * round(0.06 * height) + 1), np.uint8)
    legs = cv2.dilate(standing(crop, 0.15 * height).view(np.uint8), foot)
    crop[knees:] &= legs[knees:]
    return body.replaced(crop)


def whole_bodies(walk: Walk, split: str = "any") -> Walk:
    """The bodies of one pass, for as long as they are in view from head to foot."""
    check_length(walk)
    across, down = np.ptp(centres(walk), axis=0)
    if is_head_on(walk) or down > across:
        # The feet line would run up through the body, so only the marks can part off a shadow.
        bodies = split_by_shade(walk)[0] if is_shaded(walk) else walk
    else:
        bodies = find_bodies(walk, split)
    bodies = whole_frames([off_the_floor(body) for body in bodies], graze=FPS // 2)
    check_length(bodies)
    return bodies


def foot_drift(walk: Walk) -> float:
    """Which way the soles slide in frames that follow the walker: positive for to the right.

    The lowest rows are mostly the planted foot, and that falls behind.
    """
    soles = np.zeros((len(walk), walk[0].frame_shape[1]))
    for row, silhouette in zip(soles, walk):
        row[silhouette.window[1]] = silhouette.crop[-1 - silhouette.box[3] // 25 :].sum(axis=0)
    step = max(1, round(0.03 * np.median(heights(walk))))
    before, after = soles[:-1], soles[1:]
    return float(np.sum(before * (np.roll(after, -step, axis=1) - np.roll(after, step, axis=1))))


def heading(walk: Walk) -> int:
    """1, or -1 if the walk must be mirrored to face right.

    A silhouette seen from behind is the mirror image of the same seen from the front.
    """
    if is_head_on(walk):
        ahead = heights(walk)[-1] - heights(walk)[0]
    elif travel(walk) < 1:
        ahead = -foot_drift(walk)
    else:
        ahead = np.diff(centres([walk[0], walk[-1]])[:, 0]).item()
    return -1 if ahead < 0 else 1


def trunk_centre(body: Silhouette) -> float:
    """The mean x of the upper body, which swinging legs and scraps of shadow do not move."""
    height = body.box[3]
    columns = body.crop[height // 10 : height // 2 + 1].sum(axis=0) + 1e-9
    return body.box[0] + float(np.average(np.arange(len(columns)), weights=columns))


def steady_align(walk: Walk) -> np.ndarray:
    """Each body centred and scaled by its smoothed path and height: (T, 64, 48).

    ``align`` trusts each frame's own box, so one that loses the head is blown up to full height.
    """
    measured = np.array([(trunk_centre(s), s.box[1], s.box[1] + s.box[3]) for s in walk])
    second = min(FPS, len(walk))
    trend = savgol_filter(measured, second, 1, axis=0)
    path = savgol_filter(trend + median_filter(measured - trend, (9, 1)), second, 1, axis=0)
    tall = np.maximum(path[:, 2] - path[:, 1], 1)
    # Follow the sway and bob of a step, but no larger jump than those.
    x, top, _ = (path + np.clip((measured - path).T, -0.03 * tall, 0.03 * tall).T).T
    mirror = heading(walk)
    views = (
        np.diag([mirror * ROWS / h, ROWS / h, 1]) @ shift(-across, -down - (h - 1) / 2)
        for across, down, h in zip(x, top, tall)
    )
    return np.array([draw(silhouette, view) for silhouette, view in zip(walk, views)])
