"""How each pixel of the aligned body beats with the walk, from any side and over every cycle."""

import numpy as np

from motionbook.errors import UnusableRecording
from motionbook.gait.cycles import STEP_RATES
from motionbook.gait.edges import pooled
from motionbook.gait.passes import FPS

LEAST_BEAT = 0.005  # of a pixel's range, as a root mean square, below which nothing is swinging

NO_BEAT = "no gait cycle: the figure's shape does not change in step; film a steady walk"


def waves(frames: int, rates: np.ndarray) -> np.ndarray:
    """A cosine and a sine at each of (..., K) rates a second: (..., frames, 2K)."""
    phase = 2 * np.pi * np.arange(frames)[:, None] / FPS * rates[..., None, :]
    return np.concatenate([np.cos(phase), np.sin(phase)], axis=-1)


def beat_spectrum(aligned: np.ndarray) -> np.ndarray:
    """For each of `STEP_RATES`, how much of (T, H, W) silhouettes' change repeats at that pace.

    From the side the legs open once a step. From the front they do not open at all, but the body
    sways once a cycle. So each pace is credited with its own rate and with half of it.
    """
    signals = pooled(aligned).reshape(len(aligned), -1)
    trend = np.linalg.qr(np.vander(np.arange(len(aligned)), 2)).Q
    both = waves(len(aligned), STEP_RATES[:, None] * [1, 0.5])
    both = np.linalg.qr(both - trend @ (trend.T @ both)).Q
    power = np.sum((both.swapaxes(1, 2) @ signals) ** 2, axis=2)
    return np.sqrt(power @ [1, 0.7, 1, 0.7] / signals.size)


def step_rate(aligned: np.ndarray) -> float:
    """Steps a second, or a refusal if nothing swings."""
    spectrum = beat_spectrum(aligned)
    if spectrum.max() < LEAST_BEAT:
        raise UnusableRecording(NO_BEAT)
    return float(STEP_RATES[spectrum.argmax()])


def harmonics(aligned: np.ndarray, rate: float) -> np.ndarray:
    """Each pixel's beat at once a cycle, once a step and twice a step: (3, H, W) complex."""
    design = np.column_stack(
        [waves(len(aligned), rate * np.array([0.5, 1, 2])), [1] * len(aligned)]
    )
    fitted = np.tensordot(np.linalg.pinv(design), aligned, 1)
    return fitted[:3] - 1j * fitted[3:6]


def swing_images(aligned: np.ndarray, rate: float) -> np.ndarray:
    """The beats at once and twice a step, timed from when the legs are widest: (4, H, W).

    They are the two cosine parts, and then the two sine parts. What does not move, such as the bulk
    of a coat or a rucksack, has no share in them.
    """
    _, once, twice = harmonics(aligned, rate)
    rows, columns = once.shape
    spread = once[5 * rows // 8 :] * np.abs(np.arange(columns) - (columns - 1) / 2)
    turn = np.exp(-1j * np.angle(spread.sum()))
    beats = np.array([once * turn, twice * turn**2])
    return np.concatenate([beats.real, beats.imag])
