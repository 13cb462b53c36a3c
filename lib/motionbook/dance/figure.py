"""Follow the figure: undo the camera's motion, find what still moves, and look at it closely.

A camera's motion is a (2, 3) affine map from one frame's pixels to the next's. A box is a square,
as (x, y, side) of its centre and side in pixels.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
import scipy

CROP = 64  # pixels a side, whatever the size of the figure
STILL_CAMERA = np.eye(2, 3)

MAP_ROWS = 72  # of the small maps in which the figure is found
MEMORY = 41  # frames whose change is added up to find it
BATCH = 125  # frames that share one size of box

Pair = tuple[np.ndarray, np.ndarray]  # of successive frames


class Step(NamedTuple):
    """The figure between one frame and the next. The last three are of the crop in its box."""

    camera: np.ndarray  # (2, 3)
    box: np.ndarray  # (3,)
    grey: np.ndarray  # (64, 64)
    flow: np.ndarray  # (2, 64, 64), less the camera's
    moved: np.ndarray  # (64, 64): the own change round this moment, from 0 to 1


def camera_motion(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The (2, 3) affine map that most corners obey between two (H, W) grey frames.

    With too few corners, or too few that agree, the camera is taken to be still.
    """
    coarse = cv2.goodFeaturesToTrack(cv2.pyrDown(before), 100, 0.002, min(before.shape) / 28)
    if coarse is None:
        return STILL_CAMERA
    corners = 2 * coarse
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(9, 9), maxLevel=2, criteria=stop
    )
    found = found[:, 0] > 0
    if found.sum() < 12:
        return STILL_CAMERA
    camera, agree = cv2.estimateAffine2D(
        corners[found], moved[found], ransacReprojThreshold=0.35, maxIters=200
    )
    return camera if camera is not None and agree.sum() >= 10 else STILL_CAMERA


def own_change(before: np.ndarray, after: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """How surely each pixel (H, W) changed for another reason than the camera, from 0 to 1.

    No registration is perfect, so a pixel on an edge is allowed a share of the edge's contrast.
    """
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    steadied = cv2.warpAffine(
        after, camera, before.shape[::-1], before.copy(), flags, cv2.BORDER_TRANSPARENT
    )
    contrast = cv2.morphologyEx(before, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    excess = cv2.absdiff(before, steadied) - np.float32(0.12) * contrast
    return np.clip((cv2.blur(excess, (3, 3)) - 1.5) / 5, 0, 1)


def presence(changes: Iterable[np.ndarray]) -> np.ndarray:
    """Where the figure is: small maps (T, 72, W) of what changed lately, from 0 to 1.

    Faint change is noise. Strong change is capped, so that a busy arm does not hide quiet legs.
    """
    maps = []
    for change in changes:
        size = (round(MAP_ROWS * change.shape[1] / change.shape[0]), MAP_ROWS)
        small = cv2.resize(change, size, interpolation=cv2.INTER_AREA)
        maps.append(cv2.GaussianBlur(small, (0, 0), 1.2))
    lately = scipy.ndimage.uniform_filter1d(np.array(maps), MEMORY, axis=0)
    share = lately / (lately.max(axis=(1, 2), keepdims=True) + 1e-6)
    return np.clip((share - 0.1) / 0.25, 0, 1)


def figure_boxes(maps: np.ndarray, height: int) -> np.ndarray:
    """Boxes (T, 3) of one size round the :func:`presence` of a figure, in frames `height` high.

    A column counts by the square of its total. So an upright body outweighs its shadow.
    """
    columns = maps.sum(axis=1) ** 2
    rows = np.einsum("tyx,tx->ty", maps, columns)
    x, top, bottom = _quantile(columns, 0.5), _quantile(rows, 0.03), _quantile(rows, 0.97)
    side = max(1.15 * np.median(bottom - top + 1), 0.4 * MAP_ROWS)
    x, y = (
        scipy.ndimage.gaussian_filter1d(x, 5),
        scipy.ndimage.gaussian_filter1d((top + bottom) / 2, 10),
    )
    scale = height / MAP_ROWS
    return scale * np.column_stack([x + 0.5, y + 0.5, np.full(len(x), side)]) - [0.5, 0.5, 0]


def _quantile(profiles: np.ndarray, share: float) -> np.ndarray:
    """The place (T,) below which this share of each profile (T, N) lies. Empty ones are even."""
    totals = np.cumsum(profiles + 1e-5, axis=1)
    return (totals < share * totals[:, -1:]).sum(axis=1).astype(float)


def crop(image: np.ndarray, box: np.ndarray, camera: np.ndarray = STILL_CAMERA) -> np.ndarray:
    """The (64, 64) content of a box. Give `camera` if `image` is the frame after the box's."""
    x, y, side = box
    scale, middle = side / CROP, (CROP - 1) / 2
    to_frame = np.array([[scale, 0, x - scale * middle], [0, scale, y - scale * middle], [0, 0, 1]])
    if scale > 1.3:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 * scale)  # against aliasing
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        image, camera @ to_frame, (CROP, CROP), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def fine_flow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The (2, H, W) flow between two crops, by dense inverse search (Kroeger et al., 2016).

    It matches small patches, and so follows thin limbs that Farnebäck's wide window blurs.
    """
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(0)
    search.setPatchStride(4)
    search.setGradientDescentIterations(8)
    search.setVariationalRefinementIterations(2)
    return search.calc(before, after, None).transpose(2, 0, 1)


def follow_figure(frames: Iterable[np.ndarray]) -> Iterator[Step]:
    """Yield a :class:`Step` for each pair of successive (H, W) grey frames."""
    for pairs in _batches(pairwise(frames)):
        cameras = [camera_motion(before, after) for before, after in pairs]
        changes = [own_change(*pair, camera) for pair, camera in zip(pairs, cameras)]
        boxes = figure_boxes(presence(changes), len(changes[0]))
        moved = scipy.ndimage.gaussian_filter1d(list(map(crop, changes, boxes)), 2, axis=0)
        for (before, after), camera, box, weight in zip(pairs, cameras, boxes, moved):
            grey = crop(before, box)
            flow = fine_flow(grey, crop(after, box, camera))
            yield Step(camera, box, grey, flow, weight)


def _batches(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Lists of `BATCH` pairs, which bound the memory used. The last takes the remainder too."""
    held = []
    for pair in pairs:
        held.append(pair)
        if len(held) == 2 * BATCH:
            yield held[:BATCH]
            held = held[BATCH:]
    if held:
        yield held
