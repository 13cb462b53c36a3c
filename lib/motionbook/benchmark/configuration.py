"""A configuration: everything that decides one recognition rate."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from motionbook.benchmark.protocols import make_folds
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Dataset
from motionbook.datasets.registry import check_conditions, entry_of, is_folder, load_dataset
from motionbook.errors import InputError
from motionbook.fingerprint import fingerprint
from motionbook.methods.method import Method
from motionbook.methods.registry import make_method
from motionbook.profiles import default_profile
from motionbook.storage import digest


def check_seed(seed: int) -> int:
    """Return the seed if every random generator in use accepts it."""
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise InputError(f"a seed is a whole number from 0 to {2**32 - 1}, not {seed!r}")
    return seed


@dataclass
class Configuration:
    """A data set's name or a folder's path, a method's name, and how to run one on the other.

    Attributes
    ----------
    protocol
        Empty for the set's default.
    settings, conditions
        Changes to the method and to the set. Those that equal the defaults are dropped, so that one
        experiment has one name.
    shuffle
        Permute the training labels, as a control.
    """

    dataset: str
    method: str
    protocol: str = ""
    profile: str = field(default_factory=default_profile)
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    conditions: dict[str, Any] = field(default_factory=dict)
    shuffle: bool = False

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if "seed" in self.settings:
            raise InputError("the seed belongs to the whole run, and is not given as a setting")
        own = isinstance(self.dataset, Path) or is_folder(self.dataset)
        if own:
            self.dataset = str(Path(self.dataset).expanduser().absolute())
        protocols = self.load().protocols if own else entry_of(self.dataset).protocols
        if not protocols:
            raise InputError(f"{self.dataset} has no classes to recognise")
        self.protocol = self.protocol or protocols[0]
        if self.protocol not in protocols:
            raise InputError(
                f"{self.dataset} has no protocol {self.protocol!r}; it has {', '.join(protocols)}"
            )
        if self.make_method().views == 1 and self.protocol == "cross-view":
            raise InputError(f"cross-view needs a gait method, which {self.method} is not")
        check_conditions(self.dataset, self.conditions)
        if not own:
            defaults = make_method(self.method, self.profile, self.seed).settings()
            self.settings = _changes(self.settings, defaults)
            self.conditions = _changes(self.conditions, entry_of(self.dataset).conditions())

    @property
    def name(self) -> str:
        """A file name, such as ``circle-dances_dt-sum_three-fold_quick_seed0_words=256``."""
        dataset = self.dataset
        if is_folder(dataset):
            dataset = f"{Path(dataset).name[:40]}-{digest(dataset)[:6]}"
        parts = [dataset, self.method, self.protocol, self.profile, f"seed{self.seed}"]
        parts += [f"{key}={value}" for key, value in (self.settings | self.conditions).items()]
        name = re.sub(r"[^\w.=+-]", "-", "_".join(parts + ["shuffled"] * self.shuffle))
        return name if len(name.encode()) < 200 else f"{name[:80]}-{digest(name)}"

    def command(self) -> str:
        """The command that measures it."""
        words = ["motionbook", "evaluate", self.dataset]
        for option in ("method", "protocol", "profile", "seed"):
            words += [f"--{option}", str(getattr(self, option))]
        for option, changes in (("--set", self.settings), ("--condition", self.conditions)):
            words += [word for key, value in changes.items() for word in (option, f"{key}={value}")]
        return shlex.join(words + ["--shuffle"] * self.shuffle)

    def load(self) -> Dataset:
        """The recordings."""
        return load_dataset(self.dataset, self.profile, self.seed, **self.conditions)

    def make_method(self) -> Method:
        """The method."""
        return make_method(self.method, self.profile, self.seed, **self.settings)

    def parameters(self) -> dict[str, Any]:
        """Every setting and condition, changed or not."""
        defaults = {} if is_folder(self.dataset) else entry_of(self.dataset).conditions()
        return defaults | self.make_method().settings() | self.conditions

    def fingerprint(self) -> str:
        """A hash of all the code behind the rate. It needs no real data."""
        data = "" if is_folder(self.dataset) else entry_of(self.dataset).fingerprint()
        return digest(data, self.make_method().fingerprint(), fingerprint(make_folds, score_fold))


def _changes(given: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in sorted(given.items()) if k not in defaults or v != defaults[k]}
