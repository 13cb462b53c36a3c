"""Draw what a method saw, with titles and a key: for ``inspect``, ``--show`` and the chapters."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, cycle, islice
from pathlib import Path

import cv2
import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_rgb
from PIL import Image, ImageDraw, ImageFont

from motionbook.errors import UnusableRecording
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.plots.pictures import as_rgb
from motionbook.plots.style import COLOURS
from motionbook.support.storage import atomic, digest
from motionbook.video.base import Video
from motionbook.video.read import open_video
from motionbook.video.write import write_video

SHOWN_FRAMES = 500
HEIGHT, WIDEST, LINE = 240, 1000, 20  # pixels: of a panel, of a row of them, and of a line of text
REGIONS, LINES = (COLOURS[3], COLOURS[0], COLOURS[2], COLOURS[4]), (COLOURS[7], COLOURS[1])


def draw_panel(panel: Panel) -> np.ndarray:
    """A panel as an RGB picture, with its title above it and the key to its marks below."""
    zoom = min(HEIGHT / len(panel.image), WIDEST / panel.image.shape[1])
    picture = as_rgb(panel.image).copy()
    key = dict(zip(panel.regions, cycle(REGIONS))) | dict(zip(panel.lines, cycle(LINES)))
    for name, mask in panel.regions.items():
        picture[mask > 0] = 0.3 * picture[mask > 0] + 0.7 * np.array(_rgb(key[name]))
    smoothing = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=smoothing)
    for name, lines in panel.lines.items():
        points = np.rint(16 * ((np.asarray(lines) + 0.5) * zoom - 0.5)).astype(np.int32, order="C")
        cv2.polylines(picture, list(points), False, _rgb(key[name]), 1, cv2.LINE_AA, shift=4)
    width = picture.shape[1]
    entries = [_text(name, width, colour) for name, colour in key.items()]
    return _stacked([_text(panel.title, width, least=2), picture, *entries])


def draw_panels(panels: Iterable[Panel], heading: str = "") -> np.ndarray:
    """Panels side by side, in as many rows as they need, under a heading."""
    rows: list[list[np.ndarray]] = []
    for picture in map(draw_panel, panels):
        if not rows or sum(each.shape[1] for each in [*rows[-1], picture]) > WIDEST:
            rows.append([])
        rows[-1].append(np.pad(picture, ((0, 6), (4, 4), (0, 0)), constant_values=255))
    strips = [_stacked([each.swapaxes(0, 1) for each in row]).swapaxes(0, 1) for row in rows]
    width = max([480, *(strip.shape[1] for strip in strips)])
    return _stacked([_text(heading, width), *strips] if heading else strips)


def picture_of(video: Video, method: Method, name: str = "", cause: str = "") -> np.ndarray:
    """Each step that a method takes with a recording, up to any that refuses it, and the cause."""
    panels = []
    try:
        for panel in method.show(video):
            panels.append(panel)
    except UnusableRecording as error:
        cause = cause or str(error)
    heading = [f"{name or 'A recording'}, as {method.name} sees it", cause and f"Refused: {cause}"]
    return draw_panels(panels, "\n".join(filter(None, heading)))


def clip_of(video: Video, method: Method, heading: str = "") -> Iterator[np.ndarray]:
    """What a method sees in each frame, if it sees motion."""
    return (draw_panels(panels, heading) for panels in method.play(video))


def write_what_it_saw(
    method: Method, path: str, cause: str, folder: Path, fps: float | None = None
) -> tuple[Path, str]:
    """Write a clip or, for a walk or a refusal, a picture. Returns the file, and any remark."""
    video, name = open_video(path, fps), Path(path).name
    # The path's hash keeps recordings of one name apart. Folders pass over files that are named so.
    words = Path(path).stem[:60], re.sub(r"\W+", "-", method.name), digest(Path(path).resolve())[:8]
    stem = "-".join(words)
    frames = iter(()) if cause else clip_of(video, method, f"{name}, as {method.name} sees it")
    first = next(frames, None)
    target = folder / f"{stem}.seen.{'png' if first is None else 'mp4'}"
    with atomic(target) as partial:
        if first is None:
            Image.fromarray(picture_of(video, method, name, cause)).save(partial)
        else:
            write_video(partial, chain([first], islice(frames, SHOWN_FRAMES - 1)))
    cut = next(frames, None) is not None
    return target, f"only its first {SHOWN_FRAMES} frames are shown" if cut else ""


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(round(255 * channel) for channel in to_rgb(colour))


@lru_cache(64)
def _text(text: str, width: int, swatch: str = "", least: int = 1) -> np.ndarray:
    """Black words on white, wrapped to `width`, after a square of the colour `swatch` if any."""
    font, left = ImageFont.truetype(font_manager.findfont("DejaVu Sans"), 14), 18 * bool(swatch)
    letters = max((width - left) // 8, 8)
    lines = [line for part in text.splitlines() for line in textwrap.wrap(part, letters)]
    lines = [""] * (least - len(lines)) + lines
    page = Image.new("RGB", (width, LINE * len(lines)), "white")
    pen = ImageDraw.Draw(page)
    if swatch:
        pen.rectangle((1, 4, 13, 16), swatch, "black")
    for row, line in enumerate(lines):
        pen.text((left + 2, LINE * row + 2), line, "black", font)
    return np.asarray(page)


def _stacked(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """One below another, on white."""
    width = max(picture.shape[1] for picture in pictures)
    margins = [((0, 0), (0, width - picture.shape[1]), (0, 0)) for picture in pictures]
    return np.vstack([np.pad(p, m, constant_values=255) for p, m in zip(pictures, margins)])
