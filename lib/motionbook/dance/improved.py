"""Improved trajectories (Wang and Schmid, 2013): describe the flow less the camera's part."""

from collections.abc import Iterable, Iterator
from itertools import pairwise, tee

import cv2
import numpy as np

from motionbook.dance.trajectories import Finished, Level, check_size, follow_and_describe
from motionbook.flow import coarse_to_fine, expand_pyramid


def camera_homography(grey: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """The (3, 3) homography that most corners of an (H, W) frame obey as (2, H, W) flow moves them.

    With too few corners, or too few that agree, the camera is taken to be still.

    Parameters
    ----------
    grey : (H, W) uint8 array
        The earlier frame.
    flow : (2, H, W) float32 array
        From that frame to the next.

    Returns
    -------
    homography : (3, 3) array
        H, which takes (x, y, 1) in the earlier frame to its place in the later one.

    Notes
    -----
    The chapter *Improved trajectories and Fisher vectors* explains it.

    Examples
    --------
    >>> grey = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    >>> flow = np.full((2, 64, 64), 2, np.float32)
    >>> flow[:, :20] = -3  # a minority moves another way
    >>> camera_homography(grey, flow)[:2, 2].round(2).tolist()
    [2.0, 2.0]
    """
    corners = cv2.goodFeaturesToTrack(grey, maxCorners=1000, qualityLevel=0.001, minDistance=3)
    if corners is None or len(corners) <= 50:
        return np.eye(3)
    points = corners.reshape(-1, 2)
    x, y = points.astype(int).T
    homography, agree = cv2.findHomography(points, points + flow[:, y, x].T, cv2.RANSAC, 1.0)
    return homography if homography is not None and agree.sum() > 25 else np.eye(3)


def warp_back(before: np.ndarray, after: np.ndarray, homography: np.ndarray) -> np.ndarray:
    """The (H, W) frame `after` as the camera of `before` would have seen it.

    What it could not have seen, and a margin of 5 pixels, is copied from `before`.
    """
    size, backwards = after.shape[::-1], cv2.WARP_INVERSE_MAP
    inner = np.zeros_like(after)
    inner[5:-5, 5:-5] = 1
    seen = cv2.warpPerspective(inner, homography, size, flags=cv2.INTER_NEAREST | backwards)
    warped = cv2.warpPerspective(after, homography, size, flags=cv2.INTER_LINEAR | backwards)
    return np.where(seen, warped, before)


def steadied_flows(
    frames: Iterable[np.ndarray],
) -> Iterator[tuple[list[np.ndarray], list[np.ndarray]]]:
    """For each pair of grey frames, yield the flow pyramid with, then without, camera motion."""
    expanded = ((grey, expand_pyramid(grey)) for grey in frames)
    for (before, first), (after, second) in pairwise(expanded):
        raw = coarse_to_fine(first, second)
        steadied = warp_back(before, after, camera_homography(before, raw[0]))
        yield raw, coarse_to_fine(first, expand_pyramid(steadied))


def improved_trajectories(frames: Iterable[np.ndarray], length: int = 15) -> Iterator[np.ndarray]:
    """Like ``dense_trajectories``, but shape, HOF and MBH come from the steadied flow."""
    for_flow, for_tracking = tee(map(check_size, frames))
    return follow_and_describe(for_tracking, steadied_flows(for_flow), length, _SteadiedLevel)


class _SteadiedLevel(Level):
    def track(self, flow: np.ndarray, grey: np.ndarray) -> Finished:
        """Drop tracks that only the camera moved: those with no steadied step over one pixel."""
        tracks = super().track(flow, grey).tracks
        if not len(tracks):
            return Finished(tracks, tracks, self.scale)
        last = np.array(grey.shape[::-1]) - 1
        x, y = np.minimum(np.rint(tracks).astype(int), last).T
        steps = np.array([steady[:, y[t], x[t]].T for t, (_, steady) in enumerate(self.backlog)])
        own = np.linalg.norm(steps, axis=2).max(axis=0) * self.scale > 1
        paths = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)]).swapaxes(0, 1)
        return Finished(tracks[own], paths[own], self.scale)
