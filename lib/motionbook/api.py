"""The front door: ``import motionbook as mb``.

Wherever `data` is wanted, a set's name or a folder will do. A `method` is a name,
``"FILE.py:NAME"``, or what :func:`method` returns. These keywords mean the same everywhere:

protocol
    How to split the recordings; by default, the set's first.
profile
    ``smoke``, ``quick`` or ``paper``; by default ``MOTIONBOOK_PROFILE``, or else ``quick``.
seed
    Seeds generated sets and the method.
jobs
    The number of processes; by default, one a core. Results do not depend on it.
settings, conditions
    Changes to the method and to a registered set, by name.
"""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from motionbook.benchmark import evaluate as scorer
from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.comparison import paired_tests, titled
from motionbook.benchmark.configuration import Configuration, seeded_method
from motionbook.benchmark.results import Result
from motionbook.datasets.registry import load_dataset
from motionbook.methods.own import Recipe
from motionbook.methods.registry import AnyMethod
from motionbook.models.recogniser import Recogniser
from motionbook.models.training import train_on
from motionbook.profiles import default_profile

Changes = dict[str, Any] | None

log = logging.getLogger(__name__)


def evaluate(
    data: str | Path,
    method: AnyMethod,
    *,
    protocol: str | None = None,
    profile: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    settings: Changes = None,
    conditions: Changes = None,
    shuffle: bool = False,
) -> Result:
    """Test every recording in turn. With `shuffle` the training labels are permuted: a control."""
    run = (protocol or "", profile or default_profile(), seed, settings or {}, conditions or {})
    return scorer.evaluate(Configuration(data, method, *run, shuffle), jobs)


def compare(*results: Result) -> pd.DataFrame:
    """Paired tests between all results, on the recordings that they share."""
    return paired_tests(titled(results))


def train(
    data: str | Path,
    method: AnyMethod,
    *,
    profile: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    settings: Changes = None,
    conditions: Changes = None,
    skip_unusable: bool = False,
) -> Recogniser:
    """Fit a method to all recordings but those that a given split holds out.

    A recording that cannot be used stops the training, unless `skip_unusable` is set.
    """
    profile = profile or default_profile()
    made = seeded_method(method, profile, seed, settings or {})
    dataset = load_dataset(data, profile, seed, **conditions or {})
    return train_on(dataset, made, profile, jobs, skip_unusable)


def load(path: str | Path, method: AnyMethod | None = None) -> Recogniser:
    """Read a model. Its file holds no code, so a `method` of your own must be given again."""
    return Recogniser.load(path, method)


def features(
    data: str | Path,
    method: AnyMethod,
    *,
    profile: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    settings: Changes = None,
    conditions: Changes = None,
) -> tuple[Any, np.ndarray, np.ndarray]:
    """X, y and groups, with nothing fitted. A recording that is refused is named and left out.

    X has one array a recording. They are stacked if all have one shape, and in a list if not.
    """
    profile = profile or default_profile()
    stages = seeded_method(method, profile, seed, settings or {}).stages
    recordings = load_dataset(data, profile, seed, **conditions or {}).recordings
    arrays, kept = [], []
    for recording, each in zip(
        recordings, extract_all([r.video for r in recordings], stages, jobs)
    ):
        if each.cause:
            log.warning("%s is left out: %s", recording.name, each.cause)
        else:
            arrays.append(each.load())
            kept.append(recording)
    alike = len({(array.shape, array.dtype) for array in arrays}) == 1
    labels, groups = np.array([r.label for r in kept]), np.array([r.group for r in kept])
    return np.stack(arrays) if alike else arrays, labels, groups


def method(
    function: Callable[..., Any], classifier: Any, *, side: int | None = None, name: str = ""
) -> Recipe:
    """A method of your own, from a function and any scikit-learn classifier or pipeline.

    Parameters
    ----------
    function
        Takes a recording's (T, H, W) uint8 grey frames, 25 a second, and returns an array.
        Its keywords with defaults become settings of the method, as the classifier's do.
    side
        The frames' shorter side in pixels; by default, the profile's.
    name
        For tables; by default, the function's.
    """
    return Recipe(function, classifier, side, name or getattr(function, "__name__", "own"))
