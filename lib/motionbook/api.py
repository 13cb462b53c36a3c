"""The front door: ``import motionbook as mb``.

Wherever `data` is wanted, a set's name or a folder will do. A `method` is a name,
``"FILE.py:NAME"``, several of those joined by ``+``, or what :func:`method` or :func:`fuse`
returns. These keywords mean the same everywhere:

protocol
    How to split the recordings: a name, or any scikit-learn splitter. By default, the set's first.
profile
    ``smoke``, ``quick`` or ``paper``; by default ``MOTIONBOOK_PROFILE``, or else ``quick``.
seed
    Seeds generated sets and the method.
jobs
    The number of processes; by default, one a core. Results do not depend on it.
settings, conditions
    Changes to the method, and to a set or to how a folder is read, by name.
"""

import logging
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from motionbook.benchmark import evaluate as scorer
from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.comparison import paired_tests, titled
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.results import Result
from motionbook.benchmark.table import results_table
from motionbook.datasets.registry import load_dataset
from motionbook.methods.registry import AnyMethod, Recipe, fused_recipe, own_recipe, seeded_method
from motionbook.models.recogniser import Recogniser
from motionbook.models.training import train_on
from motionbook.profiles import default_profile
from motionbook.support import parallel

Changes = dict[str, Any] | None

log = logging.getLogger(__name__)


def evaluate(
    data: str | Path,
    method: AnyMethod,
    *,
    protocol: Any = None,
    profile: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    settings: Changes = None,
    conditions: Changes = None,
    shuffle: bool = False,
) -> Result:
    """Test every recording in turn. With `shuffle` the training labels are permuted: a control."""
    run = (
        "" if protocol is None else protocol,
        profile or default_profile(),
        seed,
        settings or {},
        conditions or {},
    )
    return scorer.evaluate(Configuration(data, method, *run, shuffle), jobs)


def compare(*results: Result) -> pd.DataFrame:
    """Paired tests between all results, on the recordings that they share."""
    return paired_tests(titled(results))


def results(folder: str | Path | None = None) -> pd.DataFrame:
    """A row for each result, with numbers as numbers: those saved in `folder`, or the book's."""
    return results_table(folder)


def report(scored: Result | Sequence[Result], path: str | Path) -> None:
    """Write one page on results of one set: the rates, the confusions, and each mistake."""
    from motionbook.plots.report import write_report  # matplotlib is slow to import

    write_report(Path(path).expanduser(), [scored] if isinstance(scored, Result) else scored)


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


def method(function: Any, classifier: Any, *, side: int | None = None, name: str = "") -> Recipe:
    """A method of your own: something that describes a recording, and something that learns.

    Parameters
    ----------
    function
        An extractor, such as ``Trajectories()``, or a list of them in a row; a method's name, for
        that method's extractor; or a function that takes a recording's (T, H, W) uint8 grey frames,
        25 a second, and returns an array. A function's keywords with defaults become settings.
    classifier
        Any scikit-learn classifier, pipeline or search. Recordings' arrays of one shape are given
        to it as rows, and others need an encoder at the head of a pipeline.
    side
        The frames' shorter side in pixels; by default, the extractor's or the profile's.
    name
        For tables; by default, the function's, or the parts'.
    """
    return own_recipe(function, classifier, side, name)


def fuse(*methods: AnyMethod) -> Recipe:
    """Several methods as one, whose scores are weighed on held-out folds of its training set."""
    return fused_recipe(methods)


def settings(method: AnyMethod, profile: str | None = None) -> pd.DataFrame:
    """Each of a method's settings, with its ``value``, what is ``allowed``, and its ``help``."""
    knobs = seeded_method(method, profile or default_profile(), 0, {}).knobs()
    rows = [(name, knob.value, *knob.described()) for name, [knob, *_] in knobs.items()]
    return pd.DataFrame(rows, columns=["setting", "value", "allowed", "help"], dtype=object)


def cluster(address: str | None) -> AbstractContextManager[None]:
    """In this ``with`` block, work goes to the Dask scheduler at `address`, if there is one."""
    return parallel.cluster(address)
