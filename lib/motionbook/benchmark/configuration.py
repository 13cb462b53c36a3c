"""A configuration: everything that decides one recognition rate."""

import json
import logging
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from motionbook.benchmark.canaries import of_run, revisions
from motionbook.benchmark.protocols import Fold, make_folds, splitter_of
from motionbook.datasets.recording import Dataset, Recording
from motionbook.datasets.registry import check_conditions, entry_of, is_folder, load_dataset
from motionbook.errors import InputError
from motionbook.methods.catalogue import is_named
from motionbook.methods.extractor import as_text
from motionbook.methods.knobs import find_knobs
from motionbook.methods.method import Method
from motionbook.methods.registry import AnyMethod, check_seed, make_method, recipe_of, seeded_method
from motionbook.profiles import default_profile
from motionbook.support.storage import digest


@dataclass
class Configuration:
    """A data set's name or a folder's path, a method, and how to run one on the other.

    Attributes
    ----------
    method
        A name, ``FILE.py:NAME``, several joined by ``+``, or what ``motionbook.method`` returns.
    protocol
        Empty for the set's default. A scikit-learn splitter will do, and is kept as its text.
    settings, conditions
        Changes to the method and to the set. Those that equal the defaults are dropped, so that one
        experiment has one name.
    shuffle
        Permute the training labels, as a control.
    """

    dataset: Any
    method: AnyMethod
    protocol: Any = ""
    profile: str = field(default_factory=default_profile)
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    conditions: dict[str, Any] = field(default_factory=dict)
    shuffle: bool = False

    def __post_init__(self) -> None:
        self.seed = check_seed(self.seed)
        self._recipe = recipe_of(self.method)
        self.method = self._recipe.source or self._recipe
        method, usual = self.make_method(), make_method(self._recipe, self.profile, self.seed)
        self.settings = _changed_settings(self.settings, usual)
        self._settle_protocol(self._settle_dataset())
        if method.views == 1 and self.protocol == "cross-view":
            raise InputError(
                f"cross-view needs a first and a last gait cycle, which {method.name} does not keep"
            )

    def _settle_dataset(self) -> tuple[str, ...]:
        """Give the set and its conditions one form, and return its protocols."""
        if isinstance(self.dataset, int):  # papermill reads a folder called 2026 so
            self.dataset = str(self.dataset)
        check_conditions(self.dataset, self.conditions)
        if isinstance(self.dataset, Path) or is_folder(self.dataset):
            self.dataset = str(Path(self.dataset).expanduser().absolute())
            self.conditions = _changes(self.conditions, {})
            return _protocols_of_folder(Path(self.dataset), self.conditions)
        entry = entry_of(self.dataset)
        self.conditions = _changes(self.conditions, entry.conditions())
        if not entry.protocols:
            raise InputError(f"nothing can be scored on {entry.name}. {entry.caveat}".strip())
        return entry.protocols

    def _settle_protocol(self, protocols: tuple[str, ...]) -> None:
        self._splitter = splitter_of(self.protocol or "", self.seed)
        if self._splitter is not None:
            self.protocol = " ".join(as_text(splitter_of(self.protocol, None)).split())
        elif (self.protocol or protocols[0]) in protocols:
            self.protocol = self.protocol or protocols[0]
        else:
            raise InputError(
                f"{self.dataset} has no protocol {self.protocol!r}; it has {', '.join(protocols)}"
            )

    @property
    def name(self) -> str:
        """A file name, such as ``circle-dances_dt-sum_three-fold_quick_seed0_words=256``."""
        dataset, method = self.dataset, self._recipe.name
        if is_folder(dataset):
            dataset = f"{Path(dataset).name[:40]}-{digest(dataset)[:6]}"
        if not is_named(method):  # two may share a name
            made_of = self._recipe.source or self._recipe(self.profile).description()
            method = f"{method[:40]}-{digest(made_of)[:6]}"
        protocol = self.protocol
        if self._splitter is not None:
            protocol = f"{type(self._splitter).__name__}-{digest(protocol)[:6]}"
        parts = [dataset, method, protocol, self.profile, f"seed{self.seed}"]
        parts += [f"{key}={value}" for key, value in (self.settings | self.conditions).items()]
        name = re.sub(r"[^\w.=+-]", "-", "_".join(parts + ["shuffled"] * self.shuffle))
        return name if len(name.encode()) < 200 else f"{name[:60]}-{digest(name)}_seed{self.seed}"

    def command(self) -> str:
        """The command that measures it, once a method made in a notebook is put in a file."""
        method = self._recipe.source or "FILE.py:NAME"
        words = ["motionbook", "evaluate", self.dataset, "--method", method]
        for option in ("protocol", "profile", "seed"):
            words += [f"--{option}", str(getattr(self, option))]
        for option, changes in (("--set", self.settings), ("--condition", self.conditions)):
            for key, value in changes.items():
                words += [option, f"{key}={value if isinstance(value, str) else json.dumps(value)}"]
        return shlex.join(words + ["--shuffle"] * self.shuffle)

    def folds(self, recordings: Sequence[Recording]) -> list[Fold]:
        """The protocol's folds of the set's recordings."""
        return make_folds(recordings, self._splitter or self.protocol)

    def load(self) -> Dataset:
        """The recordings."""
        return load_dataset(self.dataset, self.profile, self.seed, **self.conditions)

    def make_method(self) -> Method:
        """The method."""
        return seeded_method(self._recipe, self.profile, self.seed, self.settings)

    def parameters(self) -> dict[str, Any]:
        """Every setting and condition, changed or not."""
        defaults = {} if is_folder(self.dataset) else entry_of(self.dataset).conditions()
        return defaults | self.make_method().settings() | self.conditions

    def fingerprint(self) -> dict[str, int]:
        """The revision of each canary that the rate rests on. It needs no real data."""
        return revisions(of_run(self, self._recipe.name))


def _protocols_of_folder(folder: Path, conditions: dict[str, Any]) -> tuple[str, ...]:
    """Whatever reading the folder has to say is said once, when it is read to be scored."""
    logging.disable(logging.WARNING)
    try:
        return load_dataset(folder, "quick", **conditions).protocols
    finally:
        logging.disable(logging.NOTSET)


def _changed_settings(given: dict[str, Any], usual: Method) -> dict[str, Any]:
    """The settings that differ from the method's own, checked, and under their usual names."""
    named, changed = usual.knobs(), {}
    for name, value in given.items():
        knobs = find_knobs(named, name)
        usual_name = next((key for key, its in named.items() if its == knobs), name)
        if knobs[0].checked(name, value) != knobs[0].value:
            changed[usual_name] = knobs[0].checked(name, value)
    return dict(sorted(changed.items()))


def _changes(given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The conditions that differ from the set's own. 1 and 1.0 get the type of the default."""
    changed = {}
    for name, value in sorted(given.items()):
        value, default = (
            value.item() if isinstance(value, np.generic) else value,
            defaults.get(name),
        )
        if type(value) in (int, float) and float(value).is_integer():
            value = float(value) if isinstance(default, float) else int(value)
        if name not in defaults or value != default:
            changed[name] = value
    return changed
