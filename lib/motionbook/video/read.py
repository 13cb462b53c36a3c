"""Read video files and folders of frames."""

import re
import struct
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from numbers import Real
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from motionbook.errors import InputError, UnusableRecording
from motionbook.support.storage import digest, file_digest
from motionbook.video.base import LazyVideo, Video
from motionbook.video.container import (
    check_limits,
    declared_seconds,
    frame_rate,
    main_stream,
    measured_seconds,
    open_container,
)
from motionbook.video.decode import Decoder, on_damage, start_time
from motionbook.video.display import Screen
from motionbook.video.numbering import Numbering, numbering_of
from motionbook.video.overlay import is_overlay
from motionbook.video.picture import ArrayPicture, Picture, Size

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def open_video(path: str | Path, fps: float | None = None) -> Video:
    """A video file, or a folder of frames. Nothing is read until it is iterated.

    `fps` is how many of a folder's images make a second. A video file keeps its own rate.
    """
    if fps is not None and not (isinstance(fps, Real) and 1 <= fps <= 1000):
        raise InputError(f"fps must be a number from 1 to 1000, not {fps!r}")
    path = Path(path).absolute()
    return FrameFolder(path, fps and float(fps)) if path.is_dir() else VideoFile(path)


def natural_order(path: Path) -> list[int | str]:
    """A sort key under which frame 10 comes after frame 9."""
    pieces = re.split(r"(\d+)", path.as_posix().casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def images_in(folder: Path) -> list[Path]:
    """A folder's numbered images in natural order, hidden ones and overlays aside."""
    images = (
        p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not is_overlay(p)
    )
    return sorted((p for p in images if re.match(r"(?!\.).*\d", p.stem)), key=natural_order)


def read_image(path: Path) -> np.ndarray:
    """An image file as upright (H, W, 3) uint8 RGB. A mask in its alpha is white on black."""
    image = _decoded(path)
    if image is None:
        raise UnusableRecording(f"{path.name} is damaged or is not an image")
    return image


def _decoded(path: Path) -> np.ndarray | None:
    with _reading(path):
        data = np.frombuffer(path.read_bytes(), np.uint8)
    if not data.size:
        return None
    image, kinds, metadata = cv2.imdecodeWithMetadata(data, flags=cv2.IMREAD_UNCHANGED)
    if image is None:
        return None
    if image.shape[2:] == (4,):
        image = image[..., 3] if _alpha_is_the_mask(image) else image[..., :3]
    if image.dtype != np.uint8:
        image = cv2.convertScaleAbs(image, alpha=1 if image.max() <= 255 else 1 / 257)
    image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)
    exif = dict(zip(kinds, metadata)).get(cv2.IMAGE_METADATA_EXIF)
    return image if exif is None else _upright(image, exif.tobytes())


def _upright(pixels: np.ndarray, exif: bytes) -> np.ndarray:
    """Turn an image as its EXIF orientation says. A viewer passes over tags that it cannot read."""
    image = Image.fromarray(pixels)
    image.info["exif"] = exif
    with suppress(SyntaxError, struct.error):
        ImageOps.exif_transpose(image, in_place=True)
    return np.array(image)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnusableRecording(f"{path.name}: {str(error.strerror).lower()}") from error


def _alpha_is_the_mask(image: np.ndarray) -> bool:
    """Whether an (H, W, 4) image is mostly clear, or partly clear and all of one colour."""
    colour, clear = image[..., :3], np.mean(image[..., 3] == 0)
    return bool(clear > 0.5 or (clear > 0 and (colour == colour[0, 0]).all()))


@dataclass(frozen=True)
class FrameFolder(LazyVideo):
    """A folder of numbered images, `rate` a second: by default 25, unless named by their seconds.

    Where numbers are missing, the frames after them keep their time.
    """

    path: Path
    rate: float | None = None
    #: The images that reading has so far found damaged.
    damaged: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    @property
    def fps(self) -> float:
        return self.rate or self._numbering().fps or 25.0

    @property
    def remarks(self) -> list[str]:
        with suppress(UnusableRecording):
            return list(filter(None, [*self._numbering().remarks, on_damage(len(self.damaged))]))
        return []

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        numbering, fps = self._numbering(), self.fps
        names, slots = numbering.names, numbering.slots
        first = self._nearest_intact(names, 0)
        size = ArrayPicture.of(first).size
        check_limits(*size, (slots[-1] + 1) / fps)
        for index in range(max(bisect(slots, start * fps) - 1, 0), len(names)):
            yield slots[index] / fps, ArrayPicture(size, partial(self._frame, names, index, size))

    def digest(self) -> str:
        numbering = self._numbering()
        with _reading(self.path):
            contents = [file_digest(self.path / name) for name in numbering.names]
        return digest(contents, numbering.slots, self.fps)

    def _numbering(self) -> Numbering:
        with _reading(self.path):
            return numbering_of(tuple(image.name for image in images_in(self.path)))

    def _frame(self, names: list[str], index: int, size: Size) -> np.ndarray:
        frame = self._nearest_intact(names, index)
        if frame.shape[1::-1] != size:
            raise UnusableRecording(f"{names[index]} differs in size from {names[0]}")
        return frame

    def _nearest_intact(self, names: list[str], index: int) -> np.ndarray:
        """An image or, if it is damaged, the last before it that is not, or else the next."""
        for name in (names[k] for k in chain(range(index, -1, -1), range(index + 1, len(names)))):
            if len(self.damaged) > len(names) / 2:
                break
            if name not in self.damaged and (image := _decoded(self.path / name)) is not None:
                return image
            self.damaged.add(name)
        raise UnusableRecording(f"most of the images are damaged, such as {min(self.damaged)}")


@dataclass(frozen=True)
class VideoFile(LazyVideo):
    """Any video that FFmpeg decodes, as its player shows it."""

    path: Path
    #: What went wrong in the last reading of the "pictures" and of the "sound".
    troubles: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def fps(self) -> float:
        with open_container(self.path) as container:
            return frame_rate(container)

    @property
    def seconds(self) -> float:
        with open_container(self.path) as container:
            return declared_seconds(container) or measured_seconds(container)

    @property
    def start_time(self) -> float:
        return start_time(self.path)

    @property
    def remarks(self) -> list[str]:
        return [trouble for trouble in self.troubles.values() if trouble]

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        with open_container(self.path) as container:
            screen, decoder = Screen(main_stream(container)), Decoder(container)
            for second, frame in decoder.frames(start):
                self.troubles["pictures"] = on_damage(len(decoder.damaged))
                yield second, screen.show(frame)
            self.troubles["pictures"] = on_damage(len(decoder.damaged))

    def digest(self) -> str:
        with open_container(self.path):  # refuses a huge file before it is hashed
            return digest(file_digest(self.path))
