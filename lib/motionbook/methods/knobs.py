"""The settings of a method's parts, under the names by which users change them.

A setting's full name is ``part__setting``. Its short name will do where only one part has it, or
where several declare the same setting and have one value, as with ``seed``.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sklearn.pipeline import FeatureUnion, Pipeline

from motionbook.errors import InputError
from motionbook.methods.classifier import estimators_in
from motionbook.methods.extractor import Stages
from motionbook.support.settings import Part, Setting, is_plain

#: These belong to the whole run.
RESERVED = ("profile", "name")


@dataclass(frozen=True)
class Knob:
    """One setting of one part.

    Attributes
    ----------
    stage, parameter
        The number of its extractor or of its fused member, or else None; and its name there.
    extracts
        Whether it is an extractor's.
    declaration, default
        Only our kind of part has them. Any other checks its own settings.
    """

    short: str
    full: str
    value: Any
    stage: int | None
    parameter: str
    extracts: bool
    declaration: Setting | None = None
    default: Any = None

    def described(self) -> tuple[str, str]:
        """What it may be, and what it means, if it is declared."""
        if self.declaration is None:
            return "", ""
        return self.declaration.allowed(self.default), self.declaration.help.replace("`", "")

    def checked(self, name: str, value: Any) -> Any:
        """A new value, if it is allowed. One that equals the old is the old."""
        value = value.item() if hasattr(value, "dtype") and not value.shape else value
        if self.declaration and not callable(value):
            return self.declaration.checked(name, value, self.default)
        if not is_plain(value):
            raise InputError(
                f"{name} can be set only to a number, text, true or false, or a list of those; "
                "for anything else, give the part itself to motionbook.method"
            )
        if isinstance(value, list | tuple):  # JSON and TOML have no tuples
            return list(value) if isinstance(self.value, list) else tuple(value)
        return self.value if value == self.value else value


def knobs_of(stages: Stages, estimator: Any) -> dict[str, list[Knob]]:
    """Each setting's usual name, with every part's setting that it changes."""
    every = [*_of_stages(stages), *_of_estimator(estimator)]
    return by_name([knob for knob in every if is_plain(knob.value)])


def by_name(every: list[Knob]) -> dict[str, list[Knob]]:
    """Settings under their short names where those are clear, and else under their full ones."""
    named: dict[str, list[Knob]] = {}
    for knob in every:
        others = [each for each in every if each.short == knob.short and each is not knob]
        alike = all((o.declaration, o.value) == (knob.declaration, knob.value) for o in others)
        clear = not others or (alike and knob.declaration is not None)
        name = knob.short if clear and knob.short not in RESERVED else knob.full
        named.setdefault(name, []).append(knob)
    return named


def changes_by_stage(
    named: dict[str, list[Knob]], settings: dict[str, Any]
) -> dict[int | None, dict[str, Any]]:
    """New values, checked, under the stage and the parameter that each is for."""
    changes: dict[int | None, dict[str, Any]] = {}
    for name, value in settings.items():
        for knob in find_knobs(named, name):
            changes.setdefault(knob.stage, {})[knob.parameter] = knob.checked(name, value)
    return changes


def find_knobs(named: dict[str, list[Knob]], name: str) -> list[Knob]:
    """The settings that a usual or a full name means."""
    every = [knob for knobs in named.values() for knob in knobs]
    if found := named.get(name) or [knob for knob in every if knob.full == name]:
        return found
    if meant := [knob.full for knob in every if knob.short == name]:
        raise InputError(f"{name!r} could mean more than one thing; write {' or '.join(meant)}")
    raise InputError(f"the method has no setting {name!r}; it has {', '.join(named)}")


def _of_stages(stages: Stages) -> Iterator[Knob]:
    for number, stage in enumerate(stages):
        declared = stage.declared()
        for parameter, value in stage.settings().items():
            full = parameter if "__" in parameter else f"{stage.title}__{parameter}"
            ours = declared.get(parameter.removeprefix("frames__"), ())
            yield Knob(parameter.rpartition("__")[2], full, value, number, parameter, True, *ours)


def _of_estimator(estimator: Any) -> Iterator[Knob]:
    for prefix, part in estimators_in(estimator).items():
        if isinstance(part, Pipeline | FeatureUnion):  # their own say nothing of the method
            continue
        declared = part.declared() if isinstance(part, Part) else {}
        for name, value in part.get_params(deep=False).items():
            parameter = prefix + name
            full = parameter if prefix else f"{type(part).__name__.lower()}__{name}"
            short = name if name in declared else parameter
            yield Knob(short, full, value, None, parameter, False, *declared.get(name, ()))
