"""Open-set rejection: tell a known class from a stranger, by how held-out recordings looked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from motionbook.errors import InputError
from motionbook.methods.method import Scores

ONE_IN = 10  # about one in so many known recordings is turned away


def distance_ratio(distances: np.ndarray) -> np.ndarray:
    """The distance to the nearest class over the mean distance to the others: (N, K) to (N,).

    Near 0, one class stands out. Near 1, all are about as far, as they are from a stranger.
    """
    ordered = np.sort(distances, axis=1)
    return ordered[:, 0] / np.maximum(ordered[:, 1:].mean(axis=1), 1e-12)


def cues(scores: Scores, distances: bool) -> np.ndarray:
    """Signs (N, C) that each recording is of a known class. Higher is more so.

    They are its best score, and its similarity to the nearest training sample where that can be
    told. If the scores are minus `distances`, the one cue is minus their :func:`distance_ratio`.
    """
    if distances:
        return -distance_ratio(-scores.classes.mean(axis=1))[:, None]
    return np.column_stack([each.mean(axis=1).max(axis=1) for each in scores if each is not None])


@dataclass(frozen=True)
class Threshold:
    """A recording passes if its weakest cue, in spreads from the usual, is `lowest` or more."""

    usual: list[float]
    spread: list[float]
    lowest: float

    @staticmethod
    def can_fit(count: int) -> bool:
        """Whether so many held-out recordings are enough."""
        return count + 1 >= ONE_IN

    @classmethod
    def fit(cls, held_out: np.ndarray) -> "Threshold | None":
        """From the cues (N, C) of known recordings that were not trained on, if there are enough.

        A new one is as likely to fall in any of the N + 1 gaps between them. So at the k-th lowest,
        a share k / (N + 1) of known recordings is turned away. One in ten needs N of 9 or more.
        """
        if not cls.can_fit(len(held_out)):
            return None
        k = (len(held_out) + 1) // ONE_IN
        usual, spread = np.median(held_out, axis=0), np.maximum(held_out.std(axis=0), 1e-3)
        margins = cls(usual.tolist(), spread.tolist(), 0.0).margin(held_out)
        return cls(usual.tolist(), spread.tolist(), float(np.sort(margins)[k - 1]))

    def margin(self, cues: np.ndarray) -> np.ndarray:
        """By how many spreads each row of cues (N, C) passes: (N,), negative for a stranger."""
        each = [
            (cue - usual) / spread for cue, usual, spread in zip(cues.T, self.usual, self.spread)
        ]
        return np.min(each, axis=0) - self.lowest

    @classmethod
    def of(cls, stored: dict[str, Any] | None) -> "Threshold | None":
        """From a model's file."""
        if stored is None:
            return None
        usual, spread = np.array([stored["usual"], stored["spread"]], float)
        if not (
            len(usual)
            and np.isfinite([*usual, *spread, stored["lowest"]]).all()
            and min(spread) > 0
        ):
            raise ValueError("a threshold is out of range")
        return cls(usual.tolist(), spread.tolist(), float(stored["lowest"]))


@dataclass(frozen=True)
class Calibration:
    """What held-out folds of a model's training data showed.

    Attributes
    ----------
    correct, total, chance
        How many held-out recordings were named rightly, and the largest class's share of them.
    whole, window
        The thresholds for a whole recording and for a timeline's window, or None if too few
        recordings could be held out.
    piece
        The seconds of film that a timeline describes at a time.
    distances
        Which :func:`cues` the thresholds are for.
    """

    correct: int
    total: int
    chance: float
    whole: Threshold | None
    window: Threshold | None
    piece: float
    distances: bool

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Calibration":
        """From a model's file, which somebody may have edited."""
        try:
            counts = int(stored["correct"]), int(stored["total"]), float(stored["chance"])
            whole, window = Threshold.of(stored["whole"]), Threshold.of(stored["window"])
            if not (stored["piece"] == 0 or 1 <= stored["piece"] <= 60):
                raise ValueError("the piece is out of range")
            return cls(*counts, whole, window, float(stored["piece"]), bool(stored["distances"]))
        except (ArithmeticError, KeyError, TypeError, ValueError) as error:
            raise InputError("its calibration is damaged; train it again") from error
