"""``single-frame``: a control that sees no motion. What it scores, appearance gave away."""

from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np

from motionbook.dance.descriptors import BINS, cell_histograms
from motionbook.methods.frames import WORKING_SIDE, WorkingFrames, counted
from motionbook.methods.method import Method
from motionbook.methods.svm import ChiSquaredSVM
from motionbook.video.base import Video


@dataclass(frozen=True, kw_only=True)
class MiddleFrame(WorkingFrames):
    """Video to (1, 512): histograms of the middle frame's gradients, on an 8x8 grid."""

    def __call__(self, video: Video) -> np.ndarray:
        count, frames = counted(lambda: self.grey(video))
        middle = next(islice(frames, count // 2, None))
        square = cv2.resize(middle, (128, 128), interpolation=cv2.INTER_AREA).astype(np.float32)
        corners = 32 * np.argwhere(np.ones((4, 4)))
        cells = cell_histograms(square, np.zeros((2, 128, 128), np.float32), corners.copy())
        gradients = np.maximum(cells[..., : BINS[1]], 0).reshape(1, -1)
        return gradients / max(gradients.sum(), 1)


def single_frame(profile: str) -> Method:
    """The dance methods' SVM, on one picture."""
    return Method((MiddleFrame(side=WORKING_SIDE[profile]),), ChiSquaredSVM())
