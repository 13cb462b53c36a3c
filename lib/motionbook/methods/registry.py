"""Make a method from any way of giving one: a name, a file, parts, or several joined by ``+``."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from motionbook.errors import InputError
from motionbook.methods.catalogue import BEYOND, CONTROL, METHODS, PAPER, Entry, entry_of, is_named
from motionbook.methods.classifier import estimators_in
from motionbook.methods.extractor import Extractor, Stages
from motionbook.methods.frames import WORKING_SIDE
from motionbook.methods.fusion import Fused
from motionbook.methods.method import Method
from motionbook.methods.own import FunctionOfFrames
from motionbook.profiles import check_profile
from motionbook.support.own_code import load_name

__all__ = [
    "BEYOND", "CONTROL", "METHODS", "PAPER", "AnyMethod", "Entry", "Recipe", "check_seed",
    "entry_of", "file_and_name", "fused_recipe", "is_named", "located", "make_method",
    "own_recipe", "recipe_of", "seeded_method",
]  # fmt: skip

#: A name, ``FILE.py:NAME``, several of those joined by ``+``, a method, or a ``factory(profile)``.
AnyMethod = str | Method | Callable[[str], Method]


@dataclass(frozen=True)
class Recipe:
    """How to make a method at any profile. ``motionbook.method`` and ``.fuse`` return one.

    Attributes
    ----------
    source
        What ``--method`` would be given for it, if anything could.
    """

    name: str
    factory: Callable[[str], Method]
    source: str = ""

    def __call__(self, profile: str) -> Method:
        method = self.factory(check_profile(profile))
        if not isinstance(method, Method):
            raise InputError(f"{self.name} gave a {type(method).__name__}, and not a method")
        return replace(method, name=self.name)

    def __repr__(self) -> str:
        return f"<method {self.name}>"


def make_method(name: AnyMethod, profile: str, seed: int = 0, **settings: Any) -> Method:
    """A method at a profile's sizes, with any of its settings changed."""
    method = recipe_of(name)(profile)
    seeds = {
        key: seed
        for key, [knob, *_] in method.knobs().items()
        if key.rpartition("__")[2] == "seed"
        or (key.endswith("random_state") and knob.value is None)
    }
    return method.with_settings(**seeds | settings)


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


def recipe_of(given: AnyMethod) -> Recipe:
    """Find a method. Any file that it names is run now, and once."""
    if isinstance(given, Recipe):
        return given
    if isinstance(given, Method):
        ours = is_named(given.name) and _kinds(given) == _kinds(recipe_of(given.name)("quick"))
        return Recipe(given.name if ours else _own_name(given.name or "own"), lambda profile: given)
    if isinstance(given, str):
        members = [_one_recipe(member) for member in _members(given)]
        return fused_recipe(members) if len(members) > 1 else members[0]
    name = getattr(given, "__name__", type(given).__name__)
    if not (callable(given) and "profile" in inspect.signature(given).parameters):
        raise InputError(
            f"{name} is not a method: make one with motionbook.method(function, classifier)"
        )
    return Recipe(_own_name(name), given)


def _kinds(method: Method) -> list[type]:
    return [type(part) for part in (*method.stages, *estimators_in(method.estimator).values())]


def _one_recipe(name: str) -> Recipe:
    if name in METHODS:
        return Recipe(name, resolve_name(METHODS[name].factory), name)
    if own := file_and_name(name):
        file = own[0].absolute()
        found = recipe_of(load_name(file, own[1]))
        return Recipe(f"{file.name}:{own[1]}", found, f"{file}:{own[1]}")
    choices = f"{', '.join(METHODS)}, or FILE.py:NAME"
    raise InputError(f"no method is called {name!r}; choose from {choices}")


def _members(text: str) -> list[str]:
    """The methods that ``+`` joins. A file's path may have that sign in it too."""
    members: list[str] = []
    for piece in text.split("+"):
        whole = not members or members[-1].strip() in METHODS or file_and_name(members[-1].strip())
        members[-1:] = [*members[-1:], piece] if whole else [f"{members[-1]}+{piece}"]
    return [member.strip() for member in members]


def file_and_name(method: AnyMethod) -> tuple[Path, str] | None:
    """The two parts of ``FILE.py:NAME``, if the method is given so."""
    found = isinstance(method, str) and re.fullmatch(r"(.+\.py):([^+]*)", method, re.IGNORECASE)
    return (Path(found[1]).expanduser(), found[2]) if found else None


def located(text: str, folder: Path) -> str:
    """A method as it is typed, with any file in it looked for in `folder`."""
    members = [(member, file_and_name(member)) for member in _members(text)]
    return "+".join(f"{folder / own[0]}:{own[1]}" if own else name for name, own in members)


def fused_recipe(members: Sequence[AnyMethod]) -> Recipe:
    """Two or more methods as one."""
    recipes = [recipe_of(member) for member in members]
    if len(recipes) < 2:
        raise InputError("fusion needs two or more methods")
    sources = [recipe.source for recipe in recipes]
    source = "+".join(sources) if all(sources) else ""
    return Recipe("+".join(r.name for r in recipes), partial(_fused, recipes), source)


def _fused(recipes: Sequence[Recipe], profile: str) -> Method:
    made = [recipe(profile) for recipe in recipes]
    return Fused.of(
        [m for each in made for m in (each.members if isinstance(each, Fused) else [each])]
    )


def own_recipe(extractor: Any, classifier: Any, side: int | None = None, name: str = "") -> Recipe:
    """What ``motionbook.method`` does."""
    able = all(hasattr(classifier, each) for each in ("fit", "get_params"))
    if isinstance(classifier, type) or not (able and _can_predict(classifier)):
        raise InputError("a method needs a scikit-learn classifier, such as SVC()")
    if isinstance(extractor, str | Recipe):
        extractor = recipe_of(extractor)
        title = extractor.name
    elif isinstance(extractor, Extractor | list | tuple):
        extractor = (extractor,) if isinstance(extractor, Extractor) else tuple(extractor)
        title = Method(extractor, classifier).stages[-1].title
    elif callable(extractor) and not isinstance(extractor, type):
        title, name = "", name or getattr(extractor, "__name__", "own")
    else:
        raise InputError(
            "a method needs a function of frames, an extractor such as Trajectories(), or a "
            f"method's name, not {extractor!r:.60}"
        )
    parts = [type(each).__name__.lower() for each in estimators_in(classifier).values()]
    name = name or "-".join([title, *(part for part in parts if part != "pipeline")])
    return Recipe(_own_name(name), partial(_own, extractor, classifier, side))


def _can_predict(classifier: Any) -> bool:
    """Some wrappers have a ``predict`` only once they are fitted."""
    return any(hasattr(each, "predict") for each in estimators_in(classifier).values())


def _own(extractor: Any, classifier: Any, side: int | None, profile: str) -> Method:
    stages: Stages
    if isinstance(extractor, Recipe | tuple):
        stages = extractor(profile).stages if isinstance(extractor, Recipe) else extractor
    else:
        return Method((FunctionOfFrames.of(extractor, side or WORKING_SIDE[profile]),), classifier)
    first = stages[0].with_settings({"side": side}) if side else stages[0]
    return Method((first, *stages[1:]), classifier)


def _own_name(name: str) -> str:
    """A user's function may be called ``rhythm``, and must not pass for ours."""
    return f"my-{name}" if is_named(name) else name
