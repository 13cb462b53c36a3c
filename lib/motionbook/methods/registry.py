"""Methods by name. A new one needs a module with a factory, and a line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from motionbook.errors import InputError
from motionbook.methods.method import Method
from motionbook.profiles import check_profile


@dataclass(frozen=True)
class Entry:
    """Where a method's ``factory(profile)`` is, what it recognises, and where it comes from."""

    factory: str
    subject: str
    origin: str


PAPER, BEYOND, CONTROL = "from the paper", "not from the papers", "control"

METHODS = {
    "dt-sum": Entry("motionbook.methods.trajectories:dt_sum", "dance", PAPER),
    "dt-concat": Entry("motionbook.methods.trajectories:dt_concat", "dance", PAPER),
    "streaklines": Entry("motionbook.methods.streaklines:streaklines", "dance", PAPER),
    "lds": Entry("motionbook.methods.systems:lds", "dance", PAPER),
    "lds-dt": Entry("motionbook.methods.systems:lds_dt", "dance", PAPER),
    "single-frame": Entry("motionbook.methods.single_frame:single_frame", "dance", CONTROL),
    "idt-bow": Entry("motionbook.methods.improved:idt_bow", "dance", BEYOND),
    "dt-fisher": Entry("motionbook.methods.improved:dt_fisher", "dance", BEYOND),
    "idt-fisher": Entry("motionbook.methods.improved:idt_fisher", "dance", BEYOND),
    "rhythm": Entry("motionbook.methods.rhythm:rhythm", "dance", BEYOND),
    "rhythm-audio": Entry("motionbook.methods.rhythm:rhythm_audio", "dance", BEYOND),
    "xclip": Entry("motionbook.methods.xclip:xclip", "dance", BEYOND),
    "gei-tilt": Entry("motionbook.methods.gait:gei_tilt", "gait", PAPER),
    "gei-raw": Entry("motionbook.methods.gait:gei_raw", "gait", PAPER),
    "gait-stripes": Entry("motionbook.methods.gait:gait_stripes", "gait", PAPER),
    "body-gei": Entry("motionbook.methods.gait:body_gei", "gait", PAPER),
    "gei-deskew": Entry("motionbook.methods.gait:gei_deskew", "gait", BEYOND),
    "gei-homography": Entry("motionbook.methods.gait:gei_homography", "gait", BEYOND),
}


def make_method(name: str, profile: str, seed: int = 0, **settings: Any) -> Method:
    """A method at a profile's sizes, with any of its settings changed."""
    if name not in METHODS:
        raise InputError(f"no method is called {name!r}; choose from {', '.join(METHODS)}")
    method = resolve_name(METHODS[name].factory)(check_profile(profile))
    defaults = method.settings()
    checked = {key: _like(key, value, defaults.get(key)) for key, value in settings.items()}
    return method.with_settings(**({"seed": seed} if "seed" in defaults else {}) | checked)


def _like(name: str, value: Any, default: Any) -> Any:
    """A setting's value, if it has the type of the default. A whole number will do as a float."""
    if type(default) is float and type(value) is int:
        value = float(value)
    if default is not None and type(value) is not type(default):
        raise InputError(f"{name} must be of the same kind as {default!r}, which {value!r} is not")
    if type(default) in (int, float) and value < 0 <= default:
        raise InputError(f"{name} cannot be negative")
    return value
