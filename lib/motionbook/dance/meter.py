"""Onsets: the moments at which a drum is struck. Their pattern is the meter."""

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

ONSETS = ("low drum", "high drum")

SPLIT = 200  # hertz, between the two
HOP = 0.01  # seconds between spectra
SILENCE = 1e-4  # of full scale: 80 decibels down


def is_silent(samples: np.ndarray, rate: int) -> bool:
    """Whether samples (N,) hold no sound, or less than half a second of it."""
    return len(samples) < rate / 2 or float(samples.std()) < SILENCE


def spectrogram(samples: np.ndarray, rate: int) -> tuple[np.ndarray, np.ndarray]:
    """Magnitudes (F, K) of 32 ms of sound every `HOP` seconds from 0, and the frequencies (F,)."""
    size, hop = round(0.032 * rate), round(HOP * rate)
    stretches = sliding_window_view(np.pad(samples, size // 2), size)[::hop][: len(samples) // hop]
    spectra = scipy.fft.rfft(stretches * np.hanning(size))
    return np.abs(spectra).T, scipy.fft.rfftfreq(size, 1 / rate)


def spectral_flux(magnitudes: np.ndarray) -> np.ndarray:
    """How much louder a spectrogram (F, K) grows at each step (K,), summed over frequencies.

    Parameters
    ----------
    magnitudes : (F, K) array
        The magnitude of X(f, k), at each frequency and moment.

    Returns
    -------
    flux : (K,) array
        The sum of the rises. The first value is 0.

    Notes
    -----
    The chapter *Listening to the drum* explains it.

    Examples
    --------
    >>> spectral_flux(np.array([[0, 3, 1], [5, 5, 5]])).tolist()
    [0, 3, 0]
    """
    return np.diff(magnitudes, axis=1, prepend=magnitudes[:, :1]).clip(0).sum(axis=0)


def onset_signals(samples: np.ndarray, rate: int, frames: int, fps: float) -> np.ndarray:
    """The flux below and above `SPLIT` in each video frame, (frames, 2); 0 after the sound ends."""
    magnitudes, hertz = spectrogram(samples, rate)
    frame = (np.arange(magnitudes.shape[1]) * HOP * fps + 1e-6).astype(int)
    flux = [spectral_flux(magnitudes[band]) for band in (hertz < SPLIT, hertz >= SPLIT)]
    return np.column_stack([np.bincount(frame, each, frames)[:frames] for each in flux])
