"""A drummer who keeps a dance's meter, heard through a camera's microphone."""

import numpy as np
import scipy

#: For the bar's first stroke and for the others: pitch in hertz, decay in seconds, share of noise.
DRUMS = {
    "davul": ((75, 0.14, 0.15), (420, 0.025, 0.7)),
    "goblet drum": ((130, 0.1, 0.1), (750, 0.03, 0.35)),
    "frame drum": ((100, 0.12, 0.35), (260, 0.05, 0.5)),
    "snare": ((180, 0.06, 0.55), (230, 0.04, 0.8)),
}


def drum_track(
    rng: np.random.Generator, meter: tuple[int, ...], pulses: np.ndarray, fps: float, rate: int
) -> np.ndarray:
    """Samples (N,) of a drum in `meter`, given the count of `pulses` (T,) at each video frame.

    The drummer knows nothing of the steps. Drum, tuning, fills, room and noise come from `rng`.
    """
    playing, room = rng.spawn(2)
    tuning, accent, fills = rng.uniform([0.8, 0.45, 0], [1.25, 0.8, 0.6])
    drum = list(DRUMS.values())[rng.integers(len(DRUMS))]
    low, high = (_stroke(rng, tuning * pitch, decay, noise, rate) for pitch, decay, noise in drum)

    counts = np.arange(np.ceil(pulses[0]), pulses[-1])
    times = np.interp(counts, pulses, np.arange(len(pulses)) / fps)
    place = counts % sum(meter)
    # Every beat is struck, but for the odd miss. The pulses between get a light fill, or nothing.
    on_beat, chance = np.isin(place, np.cumsum((0, *meter))), playing.random(len(counts))
    force = np.where(on_beat, chance > 0.03, 0.3 * (chance < fills)) * np.where(place, accent, 1)
    force *= playing.lognormal(0, 0.15, len(counts))
    starts = ((times + playing.normal(0, 0.008, len(counts))).clip(0) * rate).astype(int)

    length = round(len(pulses) / fps * rate)
    sound = np.zeros(length + rate)
    for start, strength, first in zip(starts, force, place == 0):
        stroke = low if first else high
        sound[start : start + len(stroke)] += strength * stroke
    return _recorded(room, sound[:length], rate)


def _stroke(
    rng: np.random.Generator, pitch: float, decay: float, noise: float, rate: int
) -> np.ndarray:
    """One stroke: the first modes of a round membrane, and the slap of hand or stick."""
    time = np.arange(rate // 2) / rate
    modes = np.array([[1], [1.59], [2.14], [2.65]])
    ring = np.sum(
        np.sin(2 * np.pi * pitch * modes * time) * np.exp(-modes * time / decay) / modes**2, 0
    )
    slap = rng.standard_normal(len(time)) * np.exp(-2 * time / decay)
    return (1 - noise) * ring + 0.5 * noise * slap


def _recorded(rng: np.random.Generator, sound: np.ndarray, rate: int) -> np.ndarray:
    """Add an echo, stray claps, and a murmur that is 5 to 25 decibels below the drum."""
    echo, wet, decibels, colour, level = rng.uniform(
        [0.03, 0.1, 5, 0.6, 0.2], [0.12, 0.6, 25, 0.97, 0.9]
    )
    clap, loudness = _stroke(rng, 1100, 0.02, 0.9, rate), np.abs(sound).max()
    for start in rng.integers(len(sound), size=rng.poisson(0.3 * len(sound) / rate)):
        part = sound[start : start + len(clap)]
        part += rng.uniform(0.05, 0.3) * loudness * clap[: len(part)]
    response = rng.standard_normal(rate // 2) * np.exp(-np.arange(rate // 2) / rate / echo)
    sound = (
        sound
        + wet * scipy.signal.fftconvolve(sound, response / np.linalg.norm(response))[: len(sound)]
    )
    murmur = scipy.signal.lfilter([1], [1, -colour], rng.standard_normal(len(sound)))
    sound += murmur * sound.std() / murmur.std() * 10 ** (-decibels / 20)
    return level * sound / np.abs(sound).max()
