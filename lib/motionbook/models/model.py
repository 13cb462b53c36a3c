"""A trained method, and its file: a zip of arrays and JSON. Loading one runs no code."""

import inspect
import json
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np

from motionbook.benchmark.canaries import moved, of_method, revisions
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.classifier import fit_classifier, scores_and_likeness
from motionbook.methods.method import Method
from motionbook.methods.registry import METHODS, AnyMethod, make_method
from motionbook.models.rejection import Calibration, Threshold, cues
from motionbook.models.serialisation import check_size, pack_estimator, unpack_estimator
from motionbook.support.storage import atomic, digest

FORMAT = 2
#: Settings that came after format 1, each with the value that keeps such a model's answers.
FORMAT_1_SETTINGS: dict[str, Any] = {"bars": False, "studio": True}


@dataclass(frozen=True)
class Model:
    """A method whose estimator is fitted.

    Attributes
    ----------
    fingerprint
        Of the code that fitted it.
    calibration
        What held-out folds of its training data showed. A model of format 1 has none.
    """

    name: str
    profile: str
    method: Method
    fingerprint: dict[str, int] | str
    calibration: Calibration | None = None

    @classmethod
    def fit(
        cls, name: str, profile: str, method: Method, features: Sequence[Any], labels: Sequence[str]
    ) -> Self:
        """Fit `method` to every view of each recording's features."""
        pairs = [(s, label) for f, label in zip(features, labels) for s in method.samples(f)]
        fitted = fit_classifier(method.estimator, *zip(*pairs))
        return cls(name, profile, replace(method, estimator=fitted), _code_of(name, method))

    @property
    def classes(self) -> list[str]:
        """The labels that it can give."""
        return [str(label) for label in self.method.estimator.classes_]

    @property
    def is_gait(self) -> bool:
        """Whether it is one of our gait methods, whose scores are minus a distance."""
        return self.name in METHODS and METHODS[self.name].subject == "gait"

    @property
    def stale(self) -> bool:
        """Whether the method's code has changed since the model was trained."""
        now = _code_of(self.name, self.method)
        if isinstance(now, str) or isinstance(self.fingerprint, str):
            return self.fingerprint != now
        return bool(moved(self.fingerprint, now))

    def judge(self, features: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Scores (recordings, classes) and the cues of a known class, with views averaged."""
        estimator, shape = self.method.estimator, (len(features), self.method.views)
        samples = [sample for each in features for sample in self.method.samples(each)]
        try:
            both = getattr(type(estimator), "scores_and_likeness", scores_and_likeness)
            scores, alike = both(estimator, samples)
            scores = scores.reshape(*shape, len(self.classes)).mean(axis=1)
            if alike is not None:
                alike = alike.reshape(*shape, -1).mean(axis=1)
        except InputError as error:  # such as a clip of other proportions, for a stock classifier
            raise UnusableRecording(str(error)) from error
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"the model is damaged: {error}") from error
        return scores, cues(scores, alike, distances=self.is_gait)

    def rank(self, features: np.ndarray) -> list[tuple[str, float]]:
        """Every class with its score for one recording, best first."""
        [scores], _ = self.judge([features])
        return [(self.classes[c], float(scores[c])) for c in np.argsort(-scores, kind="stable")]

    def save(self, path: str | Path) -> None:
        """Write the model, whole or not at all, and never over a file that is not a model."""
        path = Path(path).expanduser()
        check_replaceable(path)
        members = pack_estimator(self.method.estimator)
        about = {
            "format": FORMAT,
            "method": self.name,
            "own": self.name not in METHODS,
            "profile": self.profile,
            "settings": self.method.settings(),
            "fingerprint": self.fingerprint,
            "calibration": self.calibration and asdict(self.calibration),
            "contents": _contents(self.method, members),
        }
        with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(about, indent=1))
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content)

    @classmethod
    def load(cls, path: str | Path, method: AnyMethod | None = None) -> Self:
        """Read a model. Its file names no code, so a `method` of the user's own is given again."""
        try:
            with zipfile.ZipFile(Path(path).expanduser()) as archive:
                check_size(archive, Path(path).expanduser().stat().st_size)
                members = {name: archive.read(name) for name in archive.namelist()}
            return cls._of(json.loads(members.pop("model.json")), members, method)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except OSError:
            raise
        except Exception as error:  # each of zip, JSON, NumPy and skops has its own
            raise InputError(f"{path} is damaged or is not a motionbook model") from error

    @classmethod
    def _of(cls, about: dict[str, Any], members: dict[str, bytes], given: AnyMethod | None) -> Self:
        if about["format"] > FORMAT:
            raise InputError(f"format {about['format']} needs a newer motionbook")
        method = _method_of(about, given)
        if about["format"] > 1 and about["contents"] != _contents(method, members):
            raise InputError(f"it is damaged, or was not trained with {method.name}")
        method = replace(method, estimator=unpack_estimator(method.estimator, members))
        calibration = _calibration_of(about.get("calibration"))
        code = about["fingerprint"]
        if about["format"] == 2 and not about["own"] and isinstance(code, str):
            code = {}  # the canaries' first revisions
        return cls(about["method"], about["profile"], method, code, calibration)


def _method_of(about: dict[str, Any], given: AnyMethod | None) -> Method:
    """The method with the settings that the model was trained with, whatever the defaults are."""
    name, profile, settings = about["method"], about["profile"], about["settings"]
    if given is None and name not in METHODS:
        own = "your own method" if about.get("own") else "a method that motionbook does not have,"
        raise InputError(
            f"it was trained with {own} {name!r}. "
            "Give that with --method FILE.py:NAME, or as load(path, method)"
        )
    default = make_method(given or name, profile)
    if name in METHODS and default.name != name:
        raise InputError(f"it was trained with {name}, and not with {default.name}")
    known = default.settings()
    if about["format"] == 1:
        settings = {k: v for k, v in FORMAT_1_SETTINGS.items() if k in known} | settings
    if about.get("own"):  # a stock estimator comes back with settings of its own
        settings = {key: value for key, value in settings.items() if key in known}
    return make_method(default, profile, **settings)


def _calibration_of(stored: dict[str, Any] | None) -> Calibration | None:
    if stored is None:
        return None
    for key in ("whole", "window"):
        stored[key] = stored[key] and Threshold(**stored[key])
    return Calibration(**stored)


def _contents(method: Method, members: dict[str, bytes]) -> str:
    """A checksum of what was learnt, and of the names of the user's functions that it is for."""
    functions = [getattr(function, "__name__", "") for function in _own_functions(method)]
    return digest(functions, {name: sha256(members[name]).hexdigest() for name in sorted(members)})


def _own_functions(method: Method) -> list[Any]:
    return [stage.function for stage in method.stages if hasattr(stage, "function")]


def _code_of(name: str, method: Method) -> dict[str, int] | str:
    """A user's method is known by its source alone: its fingerprint differs between machines."""
    if name in METHODS:
        return revisions(of_method(name, method.settings()))
    sources = []
    for definition in _own_functions(method) or map(type, method.stages):
        with suppress(OSError, TypeError):  # typed at a prompt
            sources.append(inspect.getsource(definition))
    return digest(sources)


def check_replaceable(path: Path) -> None:
    """Refuse to write a model over anything but a model, such as a video named by mistake."""
    is_model = zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()
    if path.is_file() and path.stat().st_size and not is_model:
        raise InputError(f"{path} exists and is not a model, so it is left alone")
