"""One frame's mask, cropped and packed, so that a long recording takes little memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The part of a mask inside its bounding box, at one bit a pixel.

    Attributes
    ----------
    box
        Left, top, width and height within the frame; the last two are 0 if the mask is empty.
    frame_shape
        The whole frame's (H, W).
    shade_bits
        The pixels of the box that look like shadow, if any are marked.
    seen
        Left, top, right and bottom of what the camera saw, where that is not just the frame.
    time
        The number of its frame in the recording, which :func:`unpack` fills in.
    """

    bits: np.ndarray
    box: tuple[int, int, int, int]
    frame_shape: tuple[int, int]
    shade_bits: np.ndarray | None = None
    seen: tuple[int, int, int, int] | None = None
    time: int = 0

    @classmethod
    def of(cls, mask: np.ndarray) -> "Silhouette":
        """Crop an (H, W) mask."""
        return cls(np.empty(0, np.uint8), (0, 0, 0, 0), mask.shape).replaced(mask)

    def replaced(self, crop: np.ndarray) -> "Silhouette":
        """The silhouette with another mask in its box, such as a part of its own."""
        x, y, width, height = cv2.boundingRect(crop.astype(np.uint8)) if crop.size else (0,) * 4
        bits = np.packbits(crop[y : y + height, x : x + width])
        box = (self.box[0] + x, self.box[1] + y, width, height)
        return Silhouette(bits, box, self.frame_shape, seen=self.seen, time=self.time)

    def emptied(self) -> "Silhouette":
        """The same frame, with nobody in it."""
        return self.replaced(np.empty((0, 0), bool))

    def part(self, chosen: np.ndarray) -> "Silhouette":
        """A (height, width) part of the silhouette, which keeps its marks."""
        part = self.replaced(chosen)
        x, y = np.subtract(part.box[:2], self.box[:2])
        return part.shaded((self.shade & chosen)[y : y + part.box[3], x : x + part.box[2]])

    def shaded(self, shade: np.ndarray) -> "Silhouette":
        """The same silhouette, with a (height, width) part of it marked as looking like shadow."""
        return replace(self, shade_bits=np.packbits(shade))

    @property
    def crop(self) -> np.ndarray:
        """The (height, width) mask inside the box, as 0 and 1."""
        return self._unpacked(self.bits)

    @property
    def shade(self) -> np.ndarray:
        """The part of :attr:`crop` that is marked as looking like shadow."""
        return self._unpacked(0 * self.bits if self.shade_bits is None else self.shade_bits)

    def _unpacked(self, bits: np.ndarray) -> np.ndarray:
        _, _, width, height = self.box
        return np.unpackbits(bits, count=width * height).reshape(height, width)

    @property
    def window(self) -> tuple[slice, slice]:
        """The box as an index into the frame."""
        left, top, width, height = self.box
        return slice(top, top + height), slice(left, left + width)

    @property
    def area(self) -> int:
        """The number of pixels."""
        return int(np.bitwise_count(self.bits).sum())

    @property
    def limits(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of what the camera saw."""
        return self.seen or (0, 0, self.frame_shape[1], self.frame_shape[0])

    @property
    def is_cut(self) -> bool:
        """Whether it touches the edge of the picture, and so may go on outside."""
        (x, y, width, height), (left, top, right, bottom) = self.box, self.limits
        return min(x - left, y - top, right - x - width, bottom - y - height) <= 0

    def points(self) -> np.ndarray:
        """The (x, y) of every pixel in the frame: (N, 2)."""
        if not self.bits.size:
            return np.empty((0, 2))
        return cv2.findNonZero(self.crop).reshape(-1, 2) + np.array(self.box[:2], float)

    def mask(self) -> np.ndarray:
        """The whole (H, W) boolean mask."""
        mask = np.zeros(self.frame_shape, bool)
        mask[self.window] = self.crop
        return mask


def typical_size(walk: Sequence[Silhouette]) -> float:
    """The root of the median area, in pixels: the length that thresholds scale with."""
    return float(np.sqrt(np.median([silhouette.area for silhouette in walk])))


def pack(walk: Iterable[Silhouette]) -> np.ndarray:
    """One uint8 array for a recording. A frame is ten 16-bit numbers, its mask and its shade."""
    packed = bytearray()
    for s in walk:
        packed += np.array([*s.box, *s.frame_shape, *s.limits], "<i2").tobytes()
        packed += s.bits.tobytes() + np.packbits(s.shade).tobytes()
    return np.frombuffer(packed, np.uint8)


def unpack(packed: np.ndarray) -> list[Silhouette]:
    """The inverse of :func:`pack`."""
    walk: list[Silhouette] = []
    while packed.size:
        left, top, width, height, rows, columns, *seen = packed[:20].view("<i2").tolist()
        end = 20 + 2 * ((width * height + 7) // 8)
        bits, shade = packed[20:end].reshape(2, -1)
        box = (left, top, width, height)
        walk.append(Silhouette(bits, box, (rows, columns), shade, tuple(seen), time=len(walk)))
        packed = packed[end:]
    return walk
