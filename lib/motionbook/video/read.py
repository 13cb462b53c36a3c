"""Read video files and folders of frames."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from motionbook.errors import UnusableRecording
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
from motionbook.video.decode import Decoder
from motionbook.video.display import Screen
from motionbook.video.overlay import is_overlay
from motionbook.video.picture import ArrayPicture, Picture, Size

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_WITH_ALPHA = {".png", ".tif", ".tiff", ".webp"}


def open_video(path: str | Path) -> Video:
    """A video file, or a folder of frames. Nothing is read until it is iterated."""
    path = Path(path).absolute()
    return FrameFolder(path) if path.is_dir() else VideoFile(path)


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
    """An image file as (H, W, 3) uint8 RGB. A mask in the alpha channel is white on black."""
    with _reading(path):
        data = np.frombuffer(path.read_bytes(), np.uint8)
    plain = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
    flags = cv2.IMREAD_UNCHANGED if path.suffix.lower() in _WITH_ALPHA else plain
    image = cv2.imdecode(data, flags) if data.size else None
    if image is None:
        raise UnusableRecording(f"{path.name} is damaged or is not an image")
    if image.shape[2:] == (4,):
        image = image[..., 3] if _alpha_is_the_mask(image) else image[..., :3]
    if image.dtype != np.uint8:
        image = cv2.convertScaleAbs(image, alpha=1 if image.max() <= 255 else 1 / 257)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if image.ndim == 2 else cv2.COLOR_BGR2RGB)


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
    """A folder of numbered images, taken to be 25 a second."""

    path: Path

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        with _reading(self.path):
            files = images_in(self.path)
        if not files:
            raise UnusableRecording("the folder holds no numbered images")
        size = ArrayPicture.of(read_image(files[0])).size
        check_limits(*size, len(files) / self.fps)
        for index in range(int(start * self.fps), len(files)):
            load = partial(_read_like_first, files[index], files[0], size)
            yield index / self.fps, ArrayPicture(size, load)

    def digest(self) -> str:
        with _reading(self.path):
            return digest(*map(file_digest, images_in(self.path)))


def _read_like_first(file: Path, first: Path, size: Size) -> np.ndarray:
    frame = read_image(file)
    if frame.shape[1::-1] != size:
        raise UnusableRecording(f"{file.name} differs in size from {first.name}")
    return frame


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
    def remarks(self) -> list[str]:
        return [trouble for trouble in self.troubles.values() if trouble]

    def pictures(self, start: float = 0.0) -> Iterator[tuple[float, Picture]]:
        with open_container(self.path) as container:
            screen, decoder = Screen(main_stream(container)), Decoder(container)
            for second, frame in decoder.frames(start):
                self.troubles["pictures"] = decoder.remark()
                yield second, screen.show(frame)
            self.troubles["pictures"] = decoder.remark()

    def digest(self) -> str:
        with open_container(self.path):  # refuses a huge file before it is hashed
            return digest(file_digest(self.path))
