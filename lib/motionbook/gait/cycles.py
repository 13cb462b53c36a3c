"""Gait cycles: two steps, timed by the opening and closing of the legs."""

from collections.abc import Sequence

import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.gait.deskew import lean
from motionbook.gait.normalise import transform
from motionbook.gait.passes import FPS, SHORTEST_CYCLE
from motionbook.gait.silhouette import Silhouette

STEP_RATES = np.arange(1.3, 2.6, 0.005)  # steps a second, from a stroll to a hurry
LEAST_SWING = 0.02  # of the mean spread, below which the legs are not moving

NO_STEPS = "no full gait cycle: the legs do not open and close; film a steady walk from the side"


def leg_spread(silhouette: Silhouette, view: np.ndarray) -> float:
    """How far apart the legs are, in a view with the head on top.

    It is the horizontal standard deviation of the lowest 35% of the figure, once the figure's
    lean is sheared away, as a share of its height.
    """
    points = transform(silhouette.points(), view)
    x, y = points.T
    height, upright = np.ptp(y) + 1, x - y * lean(points)
    return float(upright[y >= y.max() - 0.35 * height].std() / height)


def step_spectrum(spread: np.ndarray) -> np.ndarray:
    """For each of `STEP_RATES`, the root mean square of the best sinusoid through a (T,) signal.

    The sinusoid is fitted together with a straight trend. Unlike the bins of a Fourier transform,
    this places the peak well even when the signal holds only two or three steps.
    """
    time = np.arange(len(spread)) / FPS
    trend = np.linalg.qr(np.vander(time, 2)).Q
    phase = 2 * np.pi * STEP_RATES[:, None] * time
    waves = np.stack([np.cos(phase), np.sin(phase)], axis=-1)
    waves = np.linalg.qr(waves - trend @ (trend.T @ waves)).Q
    return np.linalg.norm(spread @ waves, axis=1) / np.sqrt(len(spread))


def cycle_length(spread: np.ndarray) -> float:
    """Frames in one cycle. The legs open once a step, so a cycle is two periods of the spread.

    Parameters
    ----------
    spread
        The :func:`leg_spread` of each frame, 25 a second: (T,).

    Returns
    -------
    float
        `N`, the frames in two steps. Only `STEP_RATES` are tried, so a run is timed wrongly.

    Notes
    -----
    The chapter *One picture for a stride* explains it.

    Examples
    --------
    >>> round(cycle_length(2 + np.sin(2 * np.pi * np.arange(70) / 14)))
    28
    """
    spectrum = step_spectrum(spread)
    if spectrum.max() <= LEAST_SWING * spread.mean():
        raise UnusableRecording(NO_STEPS)
    return float(2 * FPS / STEP_RATES[spectrum.argmax()])


def check_length(walk: Sequence[Silhouette], frames: int = SHORTEST_CYCLE) -> None:
    """Refuse a walk that is shorter than a cycle of `frames`."""
    if len(walk) < frames:
        raise UnusableRecording(
            "no full gait cycle: the figure walks wholly in view for only "
            f"{len(walk) / FPS:.1f} s; stand back, so that four steps fit in the picture"
        )


def end_cycles(walk: Sequence[Silhouette], view: np.ndarray) -> list[Sequence[Silhouette]]:
    """The first and the last full cycle. In a short walk they overlap."""
    check_length(walk)
    length = round(cycle_length(np.array([leg_spread(s, view) for s in walk])))
    check_length(walk, length)
    return [walk[:length], walk[-length:]]
