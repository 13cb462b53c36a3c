"""Made-up features for the estimators, so that no rounding in an extractor reaches their canaries.

Each function takes a random generator and the number of a class, and gives one recording's array.
"""

import numpy as np

from motionbook.dance import trajectories as columns
from motionbook.dance.systems import identify
from motionbook.methods.extractor import bundle


def clustered(rng, kind, rows, width):
    """Rows round twelve fixed centres, of which each class prefers some."""
    centres = np.random.default_rng(width).random((12, width))
    chosen = rng.choice(12, rows, p=np.roll(np.arange(1, 13) / 78, 4 * kind))
    return (centres[chosen] + rng.normal(0, 0.1, (rows, width))).clip(0).astype(np.float32)


def tracks(rng, kind, width=436):
    rows = clustered(rng, kind, 300, width)
    rows[:, columns.LAST_FRAME] = np.sort(rng.integers(15, 70, len(rows)))
    rows[:, [columns.MEAN_X, columns.MEAN_Y]] = rng.uniform(0, 64, (len(rows), 2))
    rows[:, columns.PATH_LENGTH], rows[:, columns.SCALE] = rng.uniform(3, 9, len(rows)), 1
    return rows


def streaks(rng, kind):
    return (clustered(rng, kind, 200, 40).reshape(-1, 20, 2) - 0.5).cumsum(axis=1)


def waves(rng, kind, frames, channels):
    phases = np.random.default_rng(kind).uniform(0, 6, channels)
    beats = np.arange(frames)[:, None] * rng.uniform(0.25, 0.4)
    pattern = np.sin(beats + phases) + 0.6 * np.sin(beats * (2 + kind) / 2)
    return (pattern + rng.normal(0, 0.7, (frames, channels))).astype(np.float32)


def systems(rng, kind):
    return np.array([identify(waves(rng, kind, 25, 16), 3) for _ in range(10)], np.float32)


def steps(rng, kind):
    return waves(rng, kind, rng.integers(150, 200), 6)


def steps_and_onsets(rng, kind):
    signals = waves(rng, kind, rng.integers(150, 200), 8)
    signals[:, 6:] = signals[:, 6:].clip(0) * (rng.random() > 0.2)  # a few are silent
    return signals


def tracks_and_figure(rng, kind):
    signals = waves(rng, kind, 80, 66)
    cells = signals[:, 6:].reshape(80, 5, 4, 3)
    cells[:, [0, 3, 4]] = np.abs(cells[:, [0, 3, 4]])  # weights and speeds
    return bundle(tracks=tracks(rng, kind, 441), cells=cells, steps=signals[:, :6])


def pictures(*shape):
    def picture(rng, kind):
        usual = np.random.default_rng(kind).random(shape)
        return (0.1 * usual + rng.random(shape) * np.linspace(0.1, 1, shape[-1])).astype("f4")

    return picture


SAMPLES = {
    **dict.fromkeys(
        ("dt-sum", "dt-concat", "lds-dt", "idt-bow", "dt-fisher", "idt-fisher"), tracks
    ),
    "streaklines": streaks,
    "lds": systems,
    "single-frame": pictures(1, 512),
    "rhythm": steps,
    "rhythm-audio": steps_and_onsets,
    "dancer": tracks_and_figure,
    "xclip": pictures(512),
    "walker": pictures(17, 16, 12),
}


def labelled(method, count, seed):
    """So many samples of three classes in turn, and their labels."""
    make, rng = SAMPLES.get(method, pictures(16, 12)), np.random.default_rng(seed)
    return [make(rng, k % 3) for k in range(count)], ["abc"[k % 3] for k in range(count)]
