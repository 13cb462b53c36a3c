"""A trained method, and its file: a zip of arrays and JSON. Loading one runs no code."""

import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import sklearn
from sklearn.base import clone

from motionbook.benchmark.canaries import moved, of_method, revisions
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.catalogue import is_named
from motionbook.methods.classifier import gives_distances
from motionbook.methods.extractor import leaves_of
from motionbook.methods.method import Method
from motionbook.methods.registry import AnyMethod, recipe_of
from motionbook.models import serialisation as packing
from motionbook.models.archives import Members, as_array, as_bytes, unzipped, zipped
from motionbook.models.migration import upgraded_estimator, upgraded_facts
from motionbook.models.rejection import Calibration, cues
from motionbook.support.estimators import Samples
from motionbook.support.outputs import check_writable
from motionbook.support.own_code import own_sources
from motionbook.support.storage import atomic, digest

FORMAT = 3
EXAMPLES = 6  # training recordings on which a saved model must score as before


@dataclass(frozen=True)
class Model:
    """A method whose estimator is fitted.

    Attributes
    ----------
    canaries, sources
        The revisions of our code that fitted it, and a hash of each of the user's definitions.
    calibration
        What held-out folds of its training data showed. A model of format 1 has none.
    examples
        The arrays of a few training recordings, the smallest first.
    """

    name: str
    profile: str
    method: Method
    canaries: dict[str, int]
    sources: dict[str, str]
    calibration: Calibration | None = None
    examples: Samples = field(default=(), repr=False, compare=False)

    @classmethod
    def fit(
        cls,
        name: str,
        profile: str,
        method: Method,
        features: Samples,
        labels: Sequence[str],
        groups: Sequence[str] | None = None,
    ) -> Self:
        """Fit `method` to every view of each recording's features."""
        fitted = method.fit(features, labels, groups)
        by_size = sorted(features, key=lambda array: array.nbytes)
        examples = by_size[:: -(-len(by_size) // EXAMPLES)]
        return cls(name, profile, fitted, *_code_of(name, fitted), examples=examples)

    @property
    def classes(self) -> list[str]:
        """The labels that it can give."""
        return self.method.classes

    @property
    def chosen(self) -> dict[str, Any]:
        """What any search chose in training, or the weights of fused methods."""
        return self.method.chosen

    @property
    def stale(self) -> bool:
        """Whether our code behaves otherwise than in training, or the user's has been edited."""
        canaries, sources = _code_of(self.name, self.method)
        return bool(moved(self.canaries, canaries)) or not self.sources.items() <= sources.items()

    def score(self, features: Samples) -> tuple[np.ndarray, np.ndarray]:
        """Scores (recordings, classes) and the cues of a known class, with views averaged."""
        try:
            scores = self.method.score(features)
            if scores.classes.shape[2] != len(self.classes):
                raise IndexError("it has not a score for each class")
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            if is_named(self.name):
                raise InputError(f"the model is damaged: {error}") from error
            if isinstance(error, InputError):  # such as a clip of other proportions
                raise UnusableRecording(str(error)) from error
            raise
        held = self.calibration
        distances = held.distances if held else gives_distances(self.method.estimator)
        return scores.classes.mean(axis=1), cues(scores, distances)

    def save(self, path: str | Path) -> None:
        """Write the model, and never over a file that is not one.

        The file is loaded again first, and takes its name only if it gives the same scores.
        """
        path = Path(path).expanduser()
        check_replaceable(path)
        members = self._members()
        with atomic(path) as partial:
            partial.write_bytes(zipped({"model.json": self._facts(members)} | members))
            self._check_saved(partial)

    def _members(self) -> Members:
        if is_named(self.name):
            return packing.pack_arrays(self.method.estimator)
        arrays = {"known.npy": self.method.known}
        if self.examples:  # to find out later whether another scikit-learn scores alike
            arrays["example.npy"] = self.examples[0]
            arrays["example-scores.npy"] = self.score(self.examples[:1])[0]
        members = {name: as_bytes(a) for name, a in arrays.items() if a is not None}
        return packing.pack_objects(self.method.estimator) | members

    def _facts(self, members: Members) -> bytes:
        about = {
            "format": FORMAT,
            "method": self.name,
            "own": not is_named(self.name),
            "profile": self.profile,
            "settings": self.method.settings(),
            "chosen": self.chosen,
            "canaries": self.canaries,
            "sources": self.sources,
            "calibration": self.calibration and asdict(self.calibration),
            "contents": _contents(self.method, members),
        }
        return json.dumps(about, indent=1).encode()

    def _check_saved(self, file: Path) -> None:
        given = None if is_named(self.name) else self.method.with_settings()
        try:
            loaded = self._read(file, given)
            same = not self.examples or all(
                map(_alike, loaded.score(self.examples), self.score(self.examples))
            )
        except Exception as error:
            raise InputError(f"no model was written, since it would not load: {error}") from error
        if not same:
            raise InputError(
                "no model was written, since it would score differently once loaded. "
                "Keep all that the classifier learns in its own attributes, and seed any chance"
            )

    @classmethod
    def load(cls, path: str | Path, method: AnyMethod | None = None) -> Self:
        """Read a model. Its file names no code, so a `method` of the user's own is given again."""
        try:
            return cls._read(Path(path).expanduser(), method)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except OSError:
            raise
        except Exception as error:  # each of zip, JSON, NumPy and skops has its own
            raise InputError(f"{path} is damaged or is not a motionbook model") from error

    @classmethod
    def _read(cls, path: Path, given: AnyMethod | None) -> Self:
        with path.open("rb") as file:
            members = unzipped(file)
        about = json.loads(members.pop("model.json"))
        if about["format"] > FORMAT:
            raise InputError(f"format {about['format']} needs a newer motionbook")
        method = _method_of(about, given)
        if about["format"] > 1 and about["contents"] != _contents(method, members):
            raise InputError(f"it is damaged, or was not trained with {method.name}")
        about = upgraded_facts(about, method) if about["format"] < 3 else about
        method = _with_stored_settings(method, about["settings"], packing.SKOPS in members)
        calibration = about["calibration"] and Calibration.of(about["calibration"])
        code = dict(about["canaries"]), dict(about["sources"])
        model = cls(about["method"], about["profile"], method, *code, calibration)
        if packing.SKOPS in members:
            return model._with_objects(members, about["chosen"])
        unpack = upgraded_estimator if about["format"] < 3 else packing.unpack_arrays
        fitted = replace(
            method, estimator=unpack(method.estimator, members), chosen=about["chosen"]
        )
        return replace(model, method=_with_classes(fitted))

    def _with_objects(self, members: Members, chosen: dict[str, Any]) -> Self:
        """Load a user's estimator, which may have been trained with another scikit-learn."""
        arrays = {n: as_array(c) for n, c in members.items() if n.endswith(".npy")}
        examples = [arrays["example.npy"]] if "example.npy" in arrays else []
        version = re.search(rb'_sklearn_version": .*?"\\"(\d[\w.+]*)', members[packing.SKOPS], re.S)
        trained_with = version[1].decode() if version else sklearn.__version__
        try:
            estimator = packing.unpack_objects(self.method.estimator, members[packing.SKOPS])
            fitted = replace(self.method, estimator=estimator, chosen=chosen)
            fitted = _with_classes(replace(fitted, known=arrays.get("known.npy")))
            model = replace(self, method=fitted, examples=examples)
            if not examples and trained_with != sklearn.__version__:  # at least it must run
                fitted.score([np.zeros((fitted.views, estimator.n_features_in_))])
            elif examples and not (
                model.stale or _alike(model.score(examples)[0], arrays["example-scores.npy"])
            ):
                raise InputError("it is damaged: it scores differently than when it was saved")
        except Exception as error:
            if trained_with == sklearn.__version__:
                raise
            raise InputError(
                f"it was trained with scikit-learn {trained_with}, and does not work alike with "
                f"{sklearn.__version__}: install scikit-learn=={trained_with}, or train it again"
            ) from error
        return model


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and np.allclose(first, second, 1e-4, 1e-5, equal_nan=True)


def _with_classes(fitted: Method) -> Method:
    if np.ndim(getattr(fitted.estimator, "classes_", 0)) != 1:
        raise InputError("it is damaged: the model has no classes")
    return fitted


def _method_of(about: dict[str, Any], given: AnyMethod | None) -> Method:
    """The method at today's defaults."""
    name = about["method"]
    ours = is_named(name) and not about.get("own")
    if given is None and not ours:
        own = "your own method" if about.get("own") else "a method that motionbook does not have,"
        raise InputError(
            f"it was trained with {own} {name!r}. "
            "Give that with --method FILE.py:NAME, or as load(path, method)"
        )
    method = recipe_of(given or name)(about["profile"])
    if ours and method.name != name:
        raise InputError(f"it was trained with {name}, and not with {method.name}")
    return method


def _with_stored_settings(method: Method, settings: dict[str, Any], objects: bool) -> Method:
    """The settings that the model was trained with. One that is saved as `objects` has its own."""
    known = method.knobs()
    if objects:
        knobs = [knob for each in known.values() for knob in each if knob.extracts]
        names = {knob.full for knob in knobs} | {n for n in known if known[n][0].extracts}
        settings = {name: value for name, value in settings.items() if name in names}
    return method.with_settings(**settings)


def _contents(method: Method, members: Members) -> str:
    """A checksum of what was learnt, and of the names of the user's functions that it is for."""
    functions = [stage.function for stage in leaves_of(method.stages) if hasattr(stage, "function")]
    names = [getattr(function, "__name__", "") for function in functions]
    return digest(names, {name: sha256(members[name]).hexdigest() for name in sorted(members)})


def _code_of(name: str, method: Method) -> tuple[dict[str, int], dict[str, str]]:
    canaries = revisions(of_method(name, method.settings()))
    return canaries, {} if is_named(name) else own_sources((method.stages, clone(method.estimator)))


def check_replaceable(path: Path) -> None:
    """Refuse to write a model where it cannot go, or over anything but a model."""
    check_writable(path)
    is_model = zipfile.is_zipfile(path) and zipfile.Path(path, "model.json").exists()
    if path.is_file() and path.stat().st_size and not is_model:
        raise InputError(f"{path} exists and is not a model, so it is left alone")
