"""A frame before its pixels are made, so that one that is dropped or shrunk costs little."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

#: (width, height), in pixels.
Size = tuple[int, int]


class Picture(Protocol):
    """One frame of a video, upright and with square pixels."""

    @property
    def size(self) -> Size: ...

    def pixels(self, size: Size, margins: Size = (0, 0)) -> np.ndarray:
        """(H, W, 3) RGB of this `size`, less `margins` at left and right, and top and bottom."""

    def brightness(self) -> np.ndarray:
        """A quick (H, W) grey look at the whole frame."""


@dataclass(frozen=True)
class ArrayPicture:
    """A picture whose (H, W, 3) array comes from calling `load`."""

    size: Size
    load: Callable[[], np.ndarray]

    @classmethod
    def of(cls, frame: np.ndarray) -> "ArrayPicture":
        """The picture of an array that is already there."""
        return cls((frame.shape[1], frame.shape[0]), lambda: frame)

    def pixels(self, size: Size, margins: Size = (0, 0)) -> np.ndarray:
        (width, height), (x, y) = self.size, margins
        frame = self.load()[y : height - y, x : width - x]
        if frame.shape[1::-1] == size:
            return np.ascontiguousarray(frame)
        method = cv2.INTER_AREA if size[1] < len(frame) else cv2.INTER_LINEAR
        return cv2.resize(frame, size, interpolation=method)

    def brightness(self) -> np.ndarray:
        return cv2.cvtColor(self.load(), cv2.COLOR_RGB2GRAY)
