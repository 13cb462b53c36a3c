"""Find writing that was burnt into the picture, such as subtitles or a clock, and paint it out.

Writing is a row of thin, upright strokes that keep their place. So are railings. What gives writing
away is that it changes with nothing passing by, or that it stays put while the scene moves.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STRIDE = 5  # frames between those that are looked at
STAYS = 4  # of those, for which writing keeps its place
STRONG = 48  # grey levels by which a stroke stands out
STEADY = 24  # grey levels by which compression disturbs one
DRIFT = 4  # pixels within which a line is looked for in other frames
BOLD = 175  # grey levels between ink and paper: more than a row of windows has


class Caption(NamedTuple):
    """Where and when there is writing."""

    frames: slice
    rows: slice
    columns: slice


def without_captions(frames: list[np.ndarray]) -> list[np.ndarray]:
    """The (H, W, 3) frames, with each caption painted over."""
    painted = list(frames)
    for when, rows, columns in find_captions(frames):
        painted[when] = [painted_over(frame, rows, columns) for frame in painted[when]]
    return painted


def painted_over(frame: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
    """A copy of a frame, in which the rows above and below a box run on to meet in its middle.

    People are upright, so legs that pass behind the box stay joined.
    """
    painted = frame.copy()
    above = frame[max(rows.start - 1, 0) : rows.start, columns]
    below = frame[rows.stop : rows.stop + 1, columns]
    plain = np.median(np.concatenate([above, below]), axis=(0, 1))  # for a box at the frame's edge
    above, below = (row if row.size else plain for row in (above, below))
    box = painted[rows, columns]
    share = np.linspace(-1, 2, len(box)).clip(0, 1)[:, None, None]
    box[:] = (1 - share) * above + share * below + 0.5
    return painted


def find_captions(frames: list[np.ndarray]) -> Iterator[Caption]:
    """Yield the lines of writing in the top and bottom thirds of (H, W, 3) frames."""
    greys = np.array([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames[::STRIDE]])
    strokes = np.array([thin_strokes(grey) for grey in greys])
    lines = steady_lines(greys, strokes)
    for line in (line for line in lines if not drifts(greys, line)):
        when, rows, columns = line
        height = rows.stop - rows.start
        wide = _grown(columns, 3 * height)  # a figure that changes fast is no steady stroke
        changes = ticking(greys[_grown(when, 1)], rows)[..., wide]
        ticks = wide.start + np.nonzero(changes.any(axis=0))[1]
        is_bold = np.ptp(np.percentile(greys[line], [5, 95])) > BOLD
        lasts = when.stop - when.start > 0.7 * len(greys)
        is_regular = np.sum(changes.sum(axis=(1, 2)) > height / 2) > len(greys) / 16
        is_a_clock = lasts and is_regular and height < greys.shape[1] / 7  # windows are taller
        if (is_a_clock and len(ticks) >= height) or (is_bold and len(ticks) >= 3 * height):
            columns = slice(min(columns.start, ticks.min()), max(columns.stop, ticks.max() + 1))
            yield _whole_caption(greys, strokes, Caption(when, rows, columns))
        elif is_bold and floats(greys, line, lines) and is_in_front(greys[line], strokes[line]):
            yield _whole_caption(greys, strokes, line)


def steady_lines(greys: np.ndarray, strokes: np.ndarray) -> list[Caption]:
    """The lines of `strokes` that stay for `STAYS` of (T, H, W) frames, one for each place."""
    found, area = [], np.zeros(greys.shape[1:], np.uint8)
    for time in range(len(greys) - STAYS + 1):
        when = slice(time, time + STAYS)
        pinned = strokes[when].all(axis=0) & (np.ptp(greys[when], axis=0) < STEADY)
        for rows, columns in _text_boxes(pinned):
            found.append((time, rows.start, columns.start))
            area[rows, columns] = 1
    lines = []
    for rows, columns in _boxes(area):
        times = [time for time, y, x in found if _holds(rows, y) and _holds(columns, x)]
        is_steady = len(set(times)) > 0.25 * (max(times) - min(times))  # not two chance alignments
        if is_steady and columns.stop - columns.start > rows.stop - rows.start:
            lines.append(Caption(slice(min(times), max(times) + STAYS), rows, columns))
    return lines


def drifts(greys: np.ndarray, line: Caption) -> bool:
    """Whether a line turns up a few pixels away in other (T, H, W) frames, as only scenery does."""
    when, rows, columns = line
    pattern = greys[(when.start + when.stop) // 2, rows, columns]
    padded = np.pad(greys, ((0, 0), (DRIFT, DRIFT), (DRIFT, DRIFT)), "edge")
    around = padded[:, rows.start : rows.stop + 2 * DRIFT, columns.start : columns.stop + 2 * DRIFT]
    fits = np.array([cv2.matchTemplate(each, pattern, cv2.TM_CCOEFF_NORMED) for each in around])
    best, in_place = fits.max(axis=(1, 2)), fits[:, DRIFT, DRIFT]
    return bool(np.any((best > 0.85) & (best > in_place + 0.03)))


def thin_strokes(grey: np.ndarray) -> np.ndarray:
    """The (H, W) pixels that are far lighter than those to each side, or under half as light."""
    across = np.ones((1, 2 * max(len(grey) // 80, 2) + 1))
    light, dark = (
        cv2.morphologyEx(grey, h, across) for h in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    return (light > STRONG) | ((dark > STRONG) & (dark > grey))


def _text_boxes(strokes: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Yield the boxes of an (H, W) mask that are low, wide and full of strokes."""
    gap = 2 * max(len(strokes) // 36, 3) + 1
    words = cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, gap)))
    for rows, columns in _boxes(cv2.morphologyEx(words, cv2.MORPH_OPEN, np.ones((3, gap + 2)))):
        rows = _whole_height(strokes[:, columns].mean(axis=1), rows)
        height, width = strokes[rows, columns].shape
        is_outer = abs((rows.start + rows.stop) / len(strokes) - 1) > 1 / 3
        is_a_line = 4 <= height < len(strokes) / 5 and width > max(1.2 * height, 10)
        if is_outer and is_a_line and strokes[rows, columns].mean() > 0.15:
            yield rows, columns


def _whole_height(ink: np.ndarray, rows: slice) -> slice:
    """`rows`, with those beside them that have half as much of the (H,) `ink`."""
    top, bottom, least = rows.start, rows.stop, 0.5 * ink[rows].mean()
    most = _grown(rows, bottom - top)
    while top > most.start and ink[top - 1] > least:
        top -= 1
    while bottom < min(most.stop, len(ink)) and ink[bottom] > least:
        bottom += 1
    return slice(top, bottom)


def ticking(greys: np.ndarray, rows: slice) -> np.ndarray:
    """Which pixels of `rows` change between (T, H, W) frames while all is quiet above and below."""
    height = rows.stop - rows.start
    around, near = _grown(rows, height), _grown(rows, height // 3 + 1)
    changes = np.abs(np.diff(greys[:, around].astype(np.int16), axis=0))
    inside = changes[:, rows.start - around.start : rows.stop - around.start] > STRONG
    changes[:, near.start - around.start : near.stop - around.start] = 0
    passing = (changes > STEADY).any(axis=1).view(np.uint8)
    quiet = cv2.dilate(passing, np.ones((1, 4 * height + 1))) == 0
    return inside & quiet[:, None]


def floats(greys: np.ndarray, line: Caption, lines: list[Caption]) -> bool:
    """Whether a long line outlasts most of the other edges in (T, H, W) frames."""
    shown = greys[line.frames]
    height, width = greys[line].shape[1:]
    if len(shown) < STAYS + 2 or width < max(greys.shape[1] / 4, 2.5 * height):
        return False
    edges = cv2.morphologyEx(shown[0], cv2.MORPH_GRADIENT, np.ones((1, 3))) > STRONG
    for _, rows, columns in lines:
        edges[_grown(rows, rows.stop - rows.start), _grown(columns, rows.stop - rows.start)] = False
    kept = edges & (np.ptp(shown, axis=0) < STEADY)
    return bool(kept.sum() <= 0.3 * edges.sum())


def is_in_front(boxes: np.ndarray, strokes: np.ndarray) -> bool:
    """Whether the ink stays, in a line's (T, h, w) boxes. Scenery is hidden by those who pass.

    The ink may be the lightest of its strokes, or the darkest.
    """
    stays = np.ptp(sliding_window_view(boxes, STAYS, axis=0), axis=-1) < STEADY
    dark, light = np.percentile(boxes, [5, 95])
    inks = np.array([boxes > light - STEADY, boxes < dark + STEADY]) & strokes
    inks = inks[:, : len(stays)]
    shares = (inks & stays).sum(axis=(2, 3)) / inks.sum(axis=(2, 3)).clip(1)
    return bool(np.median(shares, axis=1).max() > 0.85)


def _whole_caption(greys: np.ndarray, strokes: np.ndarray, line: Caption) -> Caption:
    """A line with its outline and its plate, for all the frames in which its box has strokes."""
    when, rows, columns = line
    ink = strokes[:, rows, columns].sum(axis=(1, 2))
    shown = STRIDE * np.flatnonzero(ink >= 0.5 * np.median(ink[when]))
    outline = (rows.stop - rows.start) // 4 + 1
    rows, columns = _with_plate(greys[when].max(axis=0), rows, columns)
    frames = _grown(slice(shown[0], shown[-1]), 2 * STRIDE)
    return Caption(frames, _grown(rows, outline), _grown(columns, outline))


def _with_plate(grey: np.ndarray, rows: slice, columns: slice) -> tuple[slice, slice]:
    """A line's box, widened to the black plate that it may be set on."""
    height = rows.stop - rows.start
    around = _grown(rows, height), _grown(columns, 2 * height)
    plate = np.zeros(grey.shape, np.uint8)
    plate[around], plate[rows, columns] = grey[around] < STEADY, 1
    wide = (columns.stop - columns.start) // 4 * 2 + 1
    for tall, across in _boxes(cv2.morphologyEx(plate, cv2.MORPH_OPEN, np.ones((3, wide)))):
        if _holds(tall, rows.start) and plate[tall, across].mean() > 0.9:
            rows, columns = tall, across
    return rows, columns


def _boxes(mask: np.ndarray) -> Iterator[tuple[slice, slice]]:
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        yield slice(y, y + height), slice(x, x + width)


def _holds(span: slice, index: int) -> bool:
    return span.start <= index < span.stop


def _grown(span: slice, by: int) -> slice:
    return slice(max(span.start - by, 0), span.stop + by)
