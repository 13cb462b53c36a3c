"""A configuration: everything that decides one recognition rate."""

import logging
import re
import shlex
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from motionbook.benchmark.canaries import of_run, revisions
from motionbook.datasets.recording import Dataset
from motionbook.datasets.registry import check_conditions, entry_of, is_folder, load_dataset
from motionbook.errors import InputError
from motionbook.methods.method import Method
from motionbook.methods.registry import AnyMethod, file_and_name, make_method
from motionbook.profiles import default_profile
from motionbook.support.storage import digest


def check_seed(seed: int) -> int:
    """Return the seed if every random generator in use accepts it."""
    if not isinstance(seed, Integral) or isinstance(seed, bool) or not 0 <= seed < 2**32:
        raise InputError(f"a seed is a whole number from 0 to {2**32 - 1}, not {seed!r}")
    return int(seed)


def seeded_method(method: AnyMethod, profile: str, seed: int, settings: dict[str, Any]) -> Method:
    """The method of a run, which has one seed for everything."""
    if reserved := settings.keys() & {"seed", "profile", "name"}:
        raise InputError(f"the {min(reserved)} belongs to the whole run, and is not a setting")
    return make_method(method, profile, check_seed(seed), **settings)


@dataclass
class Configuration:
    """A data set's name or a folder's path, a method, and how to run one on the other.

    Attributes
    ----------
    method
        A name, ``FILE.py:NAME``, or what ``motionbook.method`` returns.
    protocol
        Empty for the set's default.
    settings, conditions
        Changes to the method and to the set. Those that equal the defaults are dropped, so that one
        experiment has one name.
    shuffle
        Permute the training labels, as a control.
    """

    dataset: Any
    method: AnyMethod
    protocol: str = ""
    profile: str = field(default_factory=default_profile)
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    conditions: dict[str, Any] = field(default_factory=dict)
    shuffle: bool = False

    def __post_init__(self) -> None:
        self.seed = check_seed(self.seed)
        if own := file_and_name(self.method):
            self.method = f"{own[0].absolute()}:{own[1]}"
        method = self.make_method()
        defaults = make_method(self.method, self.profile, self.seed).settings()
        self.settings = _changes({key: method.settings()[key] for key in self.settings}, defaults)
        check_conditions(self.dataset, self.conditions)
        if isinstance(self.dataset, Path) or is_folder(self.dataset):
            self.dataset = str(Path(self.dataset).expanduser().absolute())
            protocols = _protocols_of_folder(Path(self.dataset))
        else:
            self.conditions = _changes(self.conditions, entry_of(self.dataset).conditions())
            protocols = entry_of(self.dataset).protocols
        if not protocols:
            entry = entry_of(self.dataset)
            raise InputError(f"nothing can be scored on {entry.name}. {entry.caveat}".strip())
        self.protocol = self.protocol or protocols[0]
        if self.protocol not in protocols:
            raise InputError(
                f"{self.dataset} has no protocol {self.protocol!r}; it has {', '.join(protocols)}"
            )
        if method.views == 1 and self.protocol == "cross-view":
            raise InputError(
                f"cross-view needs a first and a last gait cycle, which {method.name} does not keep"
            )

    @property
    def name(self) -> str:
        """A file name, such as ``circle-dances_dt-sum_three-fold_quick_seed0_words=256``."""
        dataset, method = self.dataset, self.make_method().name
        if is_folder(dataset):
            dataset = f"{Path(dataset).name[:40]}-{digest(dataset)[:6]}"
        if file_and_name(self.method):
            method = f"{method}-{digest(self.method)[:6]}"
        parts = [dataset, method, self.protocol, self.profile, f"seed{self.seed}"]
        parts += [f"{key}={value}" for key, value in (self.settings | self.conditions).items()]
        name = re.sub(r"[^\w.=+-]", "-", "_".join(parts + ["shuffled"] * self.shuffle))
        return name if len(name.encode()) < 200 else f"{name[:80]}-{digest(name)}"

    def command(self) -> str:
        """The command that measures it, once a method made in a notebook is put in a file."""
        method = self.method if isinstance(self.method, str) else "FILE.py:NAME"
        words = ["motionbook", "evaluate", self.dataset, "--method", method]
        for option in ("protocol", "profile", "seed"):
            words += [f"--{option}", str(getattr(self, option))]
        for option, changes in (("--set", self.settings), ("--condition", self.conditions)):
            words += [word for key, value in changes.items() for word in (option, f"{key}={value}")]
        return shlex.join(words + ["--shuffle"] * self.shuffle)

    def load(self) -> Dataset:
        """The recordings."""
        return load_dataset(self.dataset, self.profile, self.seed, **self.conditions)

    def make_method(self) -> Method:
        """The method."""
        return seeded_method(self.method, self.profile, self.seed, self.settings)

    def parameters(self) -> dict[str, Any]:
        """Every setting and condition, changed or not."""
        defaults = {} if is_folder(self.dataset) else entry_of(self.dataset).conditions()
        return defaults | self.make_method().settings() | self.conditions

    def fingerprint(self) -> dict[str, int]:
        """The revision of each canary that the rate rests on. It needs no real data."""
        return revisions(of_run(self, self.make_method().name))


def _protocols_of_folder(folder: Path) -> tuple[str, ...]:
    """Whatever reading the folder has to say is said once, when it is read to be scored."""
    logging.disable(logging.WARNING)
    try:
        return load_dataset(folder, "quick").protocols
    finally:
        logging.disable(logging.NOTSET)


def _changes(given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in sorted(given.items())}
    return {k: v for k, v in plain.items() if k not in defaults or v != defaults[k]}
