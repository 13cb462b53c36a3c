"""Undo the motion of a hand-held or hovering camera, so that the scene stands still.

Not from the paper. A camera that turns moves the whole picture by one homography. Corners are
followed from a reference frame to each other frame, and RANSAC finds the homography that most of
them agree on. Those on the walker are outvoted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from motionbook.errors import UnusableRecording

STILL = 0.15  # pixels as tracked: a camera that never strays further needs no registration
CONTRAST = 8  # by which fine detail is amplified
PLAIN = 3  # grey levels: detail that changes by less does no harm
FURTHEST = 0.25  # of the frame's width or height: how far the view may stray from the reference
TRACKING_SIDE = 240  # pixels: larger frames are halved until they are no larger
TINY = 88  # pixels: smaller ones are doubled, or the walker would be in most corners' windows

TOO_MUCH = (
    "the camera moves too much for the background to be found; "
    "hold it on one view, without following the walker, or rest it on something"
)
UNCLEAR = (
    "the scene cannot be followed from frame to frame: it is too dark, bare or compressed, or the "
    "view jumps; use the original recording, or rest the camera on something"
)

Box = tuple[int, int, int, int]


def detail(frame: np.ndarray) -> np.ndarray:
    """A small grey copy of an RGB frame, less its local mean, so that exposure matters little.

    It is amplified until strong edges clip, so that a walker's weigh no more than the grass's.
    """
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    while min(grey.shape) > TRACKING_SIDE:
        grey = cv2.pyrDown(grey)
    if min(grey.shape) < TINY:
        grey = cv2.pyrUp(grey)
    return cv2.addWeighted(grey, CONTRAST, cv2.blur(grey, (9, 9)), -CONTRAST, 128)


class Reference:
    """One frame, with corners spread all over it, to which other frames are registered."""

    def __init__(self, frame: np.ndarray) -> None:
        self.image = detail(frame)
        self.scale = 2.0 ** round(np.log2(len(frame) / len(self.image)))
        spacing = max(np.sqrt(self.image.size) / 12, 1)
        corners = cv2.goodFeaturesToTrack(self.image, 110, 0.001, spacing, blockSize=5)
        self.corners = np.empty((0, 2), np.float32) if corners is None else corners[:, 0]

    def follow(self, frame: np.ndarray, guess: np.ndarray | None = None) -> np.ndarray:
        """Where the corners are in another frame, by Lucas and Kanade's method: (N, 2)."""
        start = self.corners.copy() if guess is None else guess.copy()
        return cv2.calcOpticalFlowPyrLK(
            self.image, detail(frame), self.corners, start,
            winSize=(21, 21), maxLevel=1, flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02),
        )[0]  # fmt: skip

    def drift(self, frame: np.ndarray) -> float:
        """How far the typical corner is from its place, in pixels as tracked."""
        moves = np.linalg.norm(self.follow(frame) - self.corners, axis=1)
        return float(np.median(moves))

    def change(self, frame: np.ndarray) -> float:
        """How much the detail differs at a typical pixel, in grey levels, with noise smoothed."""
        ours, theirs = (cv2.GaussianBlur(i, (0, 0), 1) for i in (self.image, detail(frame)))
        return float(np.percentile(cv2.absdiff(ours, theirs), 60)) / CONTRAST

    def motions(self, frames: Iterable[np.ndarray]) -> Iterator[np.ndarray | None]:
        """Each frame's homography from the reference; None where too few corners agree on one."""
        guess, enlarge = self.corners, np.diag([self.scale, self.scale, 1.0])
        for frame in frames:
            found = self.follow(frame, guess)
            motion, agree = cv2.findHomography(self.corners, found, cv2.RANSAC, 0.7, maxIters=200)
            if motion is None or agree.mean() < 0.3:
                yield None
                continue
            guess = cv2.perspectiveTransform(self.corners[None], motion)[0]
            yield enlarge @ motion @ np.linalg.inv(enlarge)


def is_still(samples: np.ndarray) -> bool:
    """Whether (T, H, W, 3) frames from across a recording need no registration.

    Either the corners keep their places, or the scene is a blank wall: it has too little detail to
    follow, and so too little for the camera's motion to disturb.
    """
    reference = Reference(samples[0])
    some = samples[:: -max(1, len(samples) // 6)]
    if len(reference.corners) < 20 or all(reference.drift(frame) < STILL for frame in some):
        return True
    lost = [motion is None for motion in reference.motions(some[::-1])]
    return bool(any(lost) and np.median([reference.change(f) for f in some]) < PLAIN)


def frame_corners(shape: tuple[int, ...], motion: np.ndarray) -> np.ndarray:
    """Where a frame's corners fall in the reference, clockwise from the top left: (4, 2)."""
    corners = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], float) * (shape[1], shape[0])
    return cv2.perspectiveTransform(corners, np.linalg.inv(motion))[0]


def seen_box(shape: tuple[int, ...], motion: np.ndarray) -> Box:
    """The left, top, right and bottom of the part of the reference that a frame covers.

    A frame's outermost pixels are left out, since many cameras spoil them.
    """
    corners = frame_corners(shape, motion).clip(0, (shape[1], shape[0]))
    rim = 1 if min(shape[:2]) < TINY else 2
    x, y = np.rint(corners + rim * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])).astype(int).T
    return int(max(x[0], x[3])), int(max(y[:2])), int(min(x[1:3])), int(min(y[2:]))


def camera_motions(frames: Iterable[np.ndarray]) -> np.ndarray:
    """The (T, 3, 3) homographies to each frame from the most central view, or a refusal.

    A frame that cannot be registered, as when it is blurred, takes the one before's.
    """
    first = next(iter(frames))
    motions, lost = [np.eye(3)], 0
    for motion in Reference(first).motions(frames):
        lost += motion is None
        motions.append(motions[-1] if motion is None else motion)
    corners = np.array([frame_corners(first.shape, motion) for motion in motions[1:]])
    strays = np.abs(corners - np.median(corners, axis=0)) / first.shape[1::-1]
    if lost > len(corners) / 3:
        middles = corners.mean(axis=1) / first.shape[1::-1]
        raise UnusableRecording(
            TOO_MUCH if np.ptp(middles, axis=0).max() > FURTHEST / 2 else UNCLEAR
        )
    if strays.max() > FURTHEST:
        raise UnusableRecording(TOO_MUCH)
    central = motions[1:][strays.sum(axis=(1, 2)).argmin()]
    return np.array(motions[1:]) @ np.linalg.inv(central)


@dataclass(frozen=True, eq=False)
class Steadied:
    """Frames as a fixed camera would have seen them. They can be read any number of times."""

    frames: Iterable[np.ndarray]
    motions: np.ndarray

    def __iter__(self) -> Iterator[np.ndarray]:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for frame, motion in zip(self.frames, self.motions):
            size = frame.shape[1::-1]
            yield cv2.warpPerspective(frame, motion, size, None, flags, cv2.BORDER_REPLICATE)
