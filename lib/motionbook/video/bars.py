"""Find the bars that pad a picture to another shape: plain, lettered, or filled with a blur."""

from itertools import islice

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from motionbook.video.base import Video
from motionbook.video.picture import Picture

_TOLERANCE = 10  # grey levels by which compression disturbs a plain bar
_BLUR = 2  # pixels over which it smears the bar's edge
_LINES = 128  # looked at across each frame


def picture_area(video: Video, first: Picture, filled: bool = True) -> tuple[int, int, int]:
    """The width of the bars at left and right, and the heights of those above and below.

    Without `filled`, only plain bars count. Most videos are cleared by their `first` picture, and
    nothing more is read.
    """
    grey = first.brightness()
    plain = _plain_sides(grey) or _plain_sides(grey.T)
    if not (plain or (filled and any(_filled_area(grey[None])))):
        return 0, 0, 0
    frames = np.array([grey, *(picture.brightness() for picture in _glimpses(video))])
    y = _bar_width(frames.swapaxes(1, 2))
    x = _bar_width(frames[:, y : len(grey) - y])
    if x or y or not filled:
        return x, y, y
    pictures = frames[[not _is_card(frame) for frame in frames]]
    return _filled_area(pictures) if len(pictures) > 1 else (0, 0, 0)


def _glimpses(video: Video) -> list[Picture]:
    """Pictures from across a video: some early ones, since a clip may have only one key frame."""
    early, seconds = islice(video.pictures(), 8, 17, 8), video.seconds
    later = [next(video.pictures(share * seconds), None) for share in (0.3, 0.6, 0.9)]
    return [timed[1] for timed in (*early, *later) if timed]


def _plain_sides(grey: np.ndarray) -> bool:
    sides = grey[:, [0, -1]]
    return bool(np.mean(np.abs(sides - np.median(sides)) <= _TOLERANCE) > 0.9)


def _bar_width(frames: np.ndarray) -> int:
    """The width of the bars at left and right of (T, H, W) frames, or 0 if there is no such pair.

    They are of one shade and about one width. What lies between is a picture, and not a silhouette.
    """
    lines = _some_lines(frames)
    width = lines.shape[2]
    marked = np.abs(lines - int(np.median(lines[..., [0, -1]]))) > _TOLERANCE
    narrow, wide = sorted([_left_edge(marked), _left_edge(marked[..., ::-1])])
    if narrow < 0.02 * width or wide - narrow > 0.05 * width or wide > 0.38 * width:
        return 0
    dark, light = np.percentile(lines[marked], [10, 90])
    return wide if light - dark > _TOLERANCE else 0


def _left_edge(marked: np.ndarray) -> int:
    """Where a clean bar ends in a straight, steady edge, given (T, H, W) pixels unlike the bar."""
    ever = marked.any(axis=0).mean(axis=0)
    edge = int(np.argmax(ever > 0.7))
    if not _BLUR < edge < len(ever) - _BLUR:
        return 0
    bar = ever[: edge - _BLUR]
    clean, straight = bar.mean() < 0.03, bar[-1] < 0.2
    steady = np.median(marked[..., edge + _BLUR].mean(axis=1)) > 0.6
    return edge if clean and straight and steady else 0


def _some_lines(frames: np.ndarray) -> np.ndarray:
    return frames[:, :: max(frames.shape[1] // _LINES, 1)].astype(np.int16)


def _is_card(grey: np.ndarray) -> bool:
    """Whether a frame is nearly all of the shade of its edge: a title, or the depth of a fade."""
    return bool(np.mean(np.abs(grey[::4, ::4] - np.median(grey[0])) <= _TOLERANCE) > 0.88)


def _filled_area(frames: np.ndarray) -> tuple[int, int, int]:
    """Like :func:`picture_area`, for (T, H, W) frames whose bars have something in them."""
    top, bottom = _filled_bars(frames.swapaxes(1, 2))
    left, right = _filled_bars(frames[:, top : frames.shape[1] - bottom])
    return min(left, right), top, bottom


def _filled_bars(frames: np.ndarray) -> tuple[int, int]:
    """The widths of the bars at left and right of (T, H, W) frames, with writing or a blur in them.

    A bar with no twin must be black or white, and have writing that keeps clear of the picture.
    Otherwise it could be a sky, or the dark behind a stage.
    """
    lines = _some_lines(frames)
    sides = (lines, lines[..., ::-1])
    widths = [_flat_width(side) for side in sides]
    bars = [side[..., : width - _BLUR] for side, width in zip(sides, widths) if width]
    clear = [_marked(bar)[..., -1].any(axis=0).mean() < 0.02 for bar in bars]
    shades = [np.median(bar) for bar in bars]
    are_twins = len(bars) == 2 and np.ptp(shades) <= _TOLERANCE
    if are_twins and (all(clear) or (any(clear) and np.ptp(widths) <= _BLUR)):
        return widths[0], widths[1]
    for bar, is_clear, shade in zip(bars, clear, shades):
        if is_clear and not 24 < shade < 231 and _marked(bar).mean() > 0.005:
            width = bar.shape[2] + _BLUR
            return (width, 0) if width == widths[0] else (0, width)
    return (_blurred_width(frames),) * 2


def _marked(lines: np.ndarray, tolerance: int = _TOLERANCE) -> np.ndarray:
    """The (T, H, W) pixels that are unlike the first column of their frame."""
    return np.abs(lines - np.median(lines[..., :1], axis=1, keepdims=True)) > tolerance


def _flat_width(lines: np.ndarray) -> int:
    """Where a strip that is flat but for writing ends in a straight edge, at left of (T, H, W)."""
    width = lines.shape[2]
    filled = np.median(_marked(lines).mean(axis=1), axis=0)
    deep = max(width // 8, 1)  # more than a line of writing is
    edge = int(np.argmax(minimum_filter1d(filled, deep, origin=-(deep // 2)) > 0.6))
    if not max(0.04 * width, _BLUR + 1) < edge < 0.45 * width:
        return 0
    rough = _marked(lines[..., : edge - _BLUR], 3)
    is_straight = filled[edge] - filled[edge - _BLUR - 1] > 0.5
    is_picture = np.ptp(np.percentile(lines[..., edge : edge + deep], [10, 90])) > _TOLERANCE / 2
    return edge if rough.mean() < 0.3 and is_straight and is_picture else 0


def _blurred_width(frames: np.ndarray) -> int:
    """The width of two blurred strips, which meet the picture in a seam in all (T, H, W) frames."""
    width = frames.shape[2]
    bends = np.abs(np.diff(_some_lines(frames), 2, axis=2)) > 5
    seams = maximum_filter1d(bends.mean(axis=1).min(axis=0), 3)
    edge = int(np.argmax(np.append(np.minimum(seams, seams[::-1]), 1) > 0.35))
    if not max(0.05 * width, _BLUR + 1) < edge < 0.38 * width:
        return 0
    step = max(round(min(frames.shape[1:]) / 50), 1)
    for side in (frames, frames[..., ::-1]):
        coarse = side[:, ::step, : edge - _BLUR : step].astype(np.int16)
        if np.mean(np.abs(np.diff(coarse, 2, axis=1)) > 10) > 0.03 or np.ptp(coarse) <= _TOLERANCE:
            return 0
    return edge + 1 + _BLUR
