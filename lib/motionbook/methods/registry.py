"""Methods by name. A new one needs a module with a factory, and a line here."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from motionbook.errors import InputError
from motionbook.methods.classifier import is_stock
from motionbook.methods.method import Method
from motionbook.profiles import check_profile
from motionbook.support.own_code import load_name

#: A name, ``FILE.py:NAME``, a method, or a ``factory(profile)`` that makes one.
AnyMethod = str | Method | Callable[[str], Method]


@dataclass(frozen=True)
class Entry:
    """Where a method's ``factory(profile)`` is, what it recognises, its origin, and its use."""

    factory: str
    subject: str
    origin: str
    suits: str = ""


PAPER, BEYOND, CONTROL = "from the paper", "not from the papers", "control"

METHODS = {
    "dt-sum": Entry(
        "motionbook.methods.trajectories:dt_sum",
        "dance",
        PAPER,
        "Dense trajectories in a bag of words: a sound baseline for any action, with any camera.",
    ),
    "dt-concat": Entry(
        "motionbook.methods.trajectories:dt_concat",
        "dance",
        PAPER,
        "dt-sum with one kernel on all five histograms. It scores much the same.",
    ),
    "streaklines": Entry(
        "motionbook.methods.streaklines:streaklines",
        "dance",
        PAPER,
        "Lines of particles in the flow. For study: camera motion misleads it.",
    ),
    "lds": Entry(
        "motionbook.methods.systems:lds",
        "dance",
        PAPER,
        "Dynamic systems of pixels. For study: it suits moving textures better than people.",
    ),
    "lds-dt": Entry(
        "motionbook.methods.systems:lds_dt",
        "dance",
        PAPER,
        "Dynamic systems of trajectory words. It needs clips of several seconds.",
    ),
    "single-frame": Entry(
        "motionbook.methods.single_frame:single_frame",
        "dance",
        CONTROL,
        "Sees no motion. What it scores, the place or the pose gave away.",
    ),
    "idt-bow": Entry(
        "motionbook.methods.improved:idt_bow",
        "dance",
        BEYOND,
        "dt-sum with the camera's motion removed.",
    ),
    "dt-fisher": Entry(
        "motionbook.methods.improved:dt_fisher",
        "dance",
        BEYOND,
        "Plain trajectories as Fisher vectors.",
    ),
    "idt-fisher": Entry(
        "motionbook.methods.improved:idt_fisher",
        "dance",
        BEYOND,
        "Improved trajectories as Fisher vectors: actions filmed with a moving camera.",
    ),
    "rhythm": Entry(
        "motionbook.methods.rhythm:rhythm",
        "dance",
        BEYOND,
        "A pattern of steps that repeats, at any tempo, in clips of 8 seconds or more.",
    ),
    "rhythm-audio": Entry(
        "motionbook.methods.rhythm:rhythm_audio",
        "dance",
        BEYOND,
        "rhythm, with the meter of a drum on the sound track.",
    ),
    "dancer": Entry(
        "motionbook.methods.dancer:dancer",
        "dance",
        BEYOND,
        "Any dance or action: it learns how far to trust trajectories, speeds and rhythm.",
    ),
    "xclip": Entry(
        "motionbook.methods.xclip:xclip",
        "dance",
        BEYOND,
        "A trained network, for classes that differ in pose or place. It needs the xclip extra.",
    ),
    "gei-tilt": Entry(
        "motionbook.methods.gait:gei_tilt",
        "gait",
        PAPER,
        "The shadow paper with our repairs: a walker and a sun shadow, seen from above.",
    ),
    "gei-paper": Entry(
        "motionbook.methods.gait:gei_paper",
        "gait",
        PAPER,
        "The shadow paper as written, on a median background. It shows what our repairs gain.",
    ),
    "gei-raw": Entry(
        "motionbook.methods.gait:gei_raw",
        "gait",
        PAPER,
        "Shadows as the camera sees them. It shows what normalising them gains.",
    ),
    "gait-stripes": Entry(
        "motionbook.methods.gait:gait_stripes",
        "gait",
        PAPER,
        "The earlier method for shadows that the paper compares with.",
    ),
    "body-gei": Entry(
        "motionbook.methods.gait:body_gei",
        "gait",
        PAPER,
        "The body's energy image, from video or silhouettes, seen from one viewpoint.",
    ),
    "gei-deskew": Entry(
        "motionbook.methods.gait:gei_deskew",
        "gait",
        BEYOND,
        "A sun shadow that falls to either side of the path, sheared upright.",
    ),
    "gei-homography": Entry(
        "motionbook.methods.gait:gei_homography",
        "gait",
        BEYOND,
        "gei-deskew with perspective too, for walks of several cycles.",
    ),
    "walker": Entry(
        "motionbook.methods.walker:walker",
        "gait",
        BEYOND,
        "Our best for real walkers, from video or silhouettes, side-on or head-on, with no sun.",
    ),
    "background-only": Entry(
        "motionbook.methods.walker:background_only",
        "gait",
        CONTROL,
        "It sees the empty scene alone, so what it scores, the place gave away.",
    ),
}


def make_method(name: AnyMethod, profile: str, seed: int = 0, **settings: Any) -> Method:
    """A method at a profile's sizes, with any of its settings changed."""
    method = _made(name, check_profile(profile))
    defaults = method.settings()
    seeds = {key: seed for key, value in defaults.items() if _takes_seed(key, value)}
    # A stock estimator checks its own settings, which may have several types.
    free = method.estimator.get_params() if is_stock(method.estimator) else {}
    checked = {k: v if k in free else _like(k, v, defaults.get(k)) for k, v in settings.items()}
    return method.with_settings(**seeds | checked)


def file_and_name(method: AnyMethod) -> tuple[Path, str] | None:
    """The two parts of ``FILE.py:NAME``, if the method is given so."""
    file, _, name = method.rpartition(":") if isinstance(method, str) else ("", "", "")
    return (Path(file).expanduser(), name) if file.lower().endswith(".py") else None


def _made(given: AnyMethod, profile: str) -> Method:
    if isinstance(given, str) and given in METHODS:
        return replace(resolve_name(METHODS[given].factory)(profile), name=given)
    if own := file_and_name(given):
        found = load_name(own[0].absolute(), own[1])
        return replace(_made(found, profile), name=f"{own[0].name}:{own[1]}")
    if isinstance(given, str):
        choices = f"{', '.join(METHODS)}, or FILE.py:NAME"
        raise InputError(f"no method is called {given!r}; choose from {choices}")
    name = getattr(given, "__name__", "own")
    takes_profile = callable(given) and "profile" in inspect.signature(given).parameters
    method = given(profile) if takes_profile else given  # type: ignore[operator]
    if not isinstance(method, Method):
        raise InputError(
            f"{name} is not a method: make one with motionbook.method(function, classifier)"
        )
    return replace(method, name=method.name or name)


def _takes_seed(name: str, default: Any) -> bool:
    return name == "seed" or (name.endswith("random_state") and default is None)


def _like(name: str, value: Any, default: Any) -> Any:
    """A setting's value, if it has the type of the default. A whole number will do as a float."""
    value = value.item() if isinstance(value, np.generic) else value
    if (type(default), type(value)) in [(float, int), (tuple, list)]:
        value = type(default)(value)
    if default is not None and type(value) is not type(default):
        raise InputError(f"{name} must be of the same kind as {default!r}, which {value!r} is not")
    if type(default) in (int, float) and value < 0 <= default:
        raise InputError(f"{name} cannot be negative")
    if type(value) is float and not math.isfinite(value) and value != default:
        raise InputError(f"{name} must be a finite number, not {value}")
    return value
