"""A trained method, and its file: a zip of NumPy arrays and one JSON document. No pickle."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from motionbook.errors import InputError
from motionbook.methods.method import Method
from motionbook.methods.registry import make_method
from motionbook.storage import atomic

FORMAT = 1
#: Settings that came after format 1, each with the value that keeps such a model's answers.
FORMAT_1_SETTINGS: dict[str, Any] = {"bars": False}


@dataclass(frozen=True)
class Model:
    """A method whose estimator is fitted. `fingerprint` is that of the code that fitted it."""

    name: str
    profile: str
    method: Method
    fingerprint: str

    @classmethod
    def fit(
        cls, name: str, profile: str, method: Method, features: Sequence[Any], labels: Sequence[str]
    ) -> "Model":
        """Fit `method` to every view of each recording's features."""
        pairs = [(s, label) for f, label in zip(features, labels) for s in method.samples(f)]
        method = method.with_settings()
        method.estimator.fit([sample for sample, _ in pairs], [label for _, label in pairs])
        return cls(name, profile, method, method.fingerprint())

    def rank(self, features: np.ndarray) -> list[tuple[str, float]]:
        """Every class with its score for one recording, best first. Views are averaged."""
        estimator = self.method.estimator
        scores = estimator.decision_function(self.method.samples(features)).mean(axis=0)
        order = np.argsort(-scores, kind="stable")
        return [(str(estimator.classes_[c]), float(scores[c])) for c in order]

    def save(self, path: Path) -> None:
        """Write the model, whole or not at all."""
        about = {"format": FORMAT, "method": self.name, "profile": self.profile}
        about |= {"settings": self.method.settings(), "fingerprint": self.fingerprint}
        learnt = {name: v for name, v in vars(self.method.estimator).items() if name.endswith("_")}
        with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(about, indent=1))
            for name, value in learnt.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, value, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Read a model. Its file can name a registered method and give arrays, and no more."""
        try:
            with zipfile.ZipFile(path) as archive:
                about = json.loads(archive.read("model.json"))
                if about["format"] > FORMAT:
                    raise InputError(f"format {about['format']} needs a newer motionbook")
                known = make_method(about["method"], about["profile"]).settings()
                old = {name: v for name, v in FORMAT_1_SETTINGS.items() if name in known}
                method = make_method(about["method"], about["profile"], **old | about["settings"])
                for name in (n for n in archive.namelist() if n.endswith("_.npy")):
                    with archive.open(name) as file:
                        vars(method.estimator)[name[:-4]] = np.load(file, allow_pickle=False)
            if "classes_" not in vars(method.estimator):
                raise InputError("the model has no classes")
            return cls(about["method"], about["profile"], method, about["fingerprint"])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError) as error:
            raise InputError(f"{path} is damaged or is not a motionbook model") from error


def check_replaceable(path: Path) -> None:
    """Refuse to write a model over anything but a model, such as a video named by mistake."""
    is_model = zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()
    if path.is_file() and path.stat().st_size and not is_model:
        raise InputError(f"{path} exists and is not a model, so it is left alone")
