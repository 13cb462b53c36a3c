"""A setting is declared once, by the part that has it, with its help and what it may be.

Checks, ``--set``, grids, ``motionbook methods`` and the manual all follow from the declaration.
"""

import math
import textwrap
from collections.abc import Collection
from dataclasses import Field, dataclass, field
from functools import cache
from inspect import cleandoc
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from motionbook.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """What a setting means, and what it may be. Its type is that of its default.

    Attributes
    ----------
    least, most
        The range of a number.
    choices
        The words that text may be. With a `separator`, several may be joined by that.
    functions
        Whether a function will do in place of a word.
    """

    help: str
    least: float = 1
    most: float = math.inf
    choices: Collection[str] = ()
    separator: str = ""
    functions: bool = False

    def __call__(self, default: T) -> T:
        """A dataclass field with this declaration."""
        return field(default=default, metadata={"setting": self})

    def allowed(self, default: Any) -> str:
        """What it may be, in words."""
        if isinstance(default, bool):
            return "true or false"
        if isinstance(default, str):
            words = ", ".join([*self.choices, *["a function"] * self.functions])
            some = f"{'all, or ' * (default == 'all')}some of {words}, joined by {self.separator!r}"
            return some if self.separator else f"one of {words}"
        kind = "a whole number" if isinstance(default, int) else "a number"
        upper = f" to {self.most:,}" if self.most < math.inf else " up"
        return f"{kind} from {self.least:,}{upper}"

    def checked(self, name: str, value: Any, default: Any) -> Any:
        """The value, with the type of the default, if it is allowed."""
        value = value.item() if isinstance(value, np.generic) else value
        if self.functions and callable(value):
            return value
        if not self._admits(value, default):
            raise InputError(f"{name} must be {self.allowed(default)}, not {value!r}")
        return type(default)(value)

    def _admits(self, value: Any, default: Any) -> bool:
        if isinstance(default, bool) or isinstance(value, bool):
            return type(value) is type(default)
        if isinstance(default, str):
            words = str(value).split(self.separator) if self.separator else [value]
            return value == default or all(str(word).strip() in self.choices for word in words)
        kind = Integral if isinstance(default, int) else Real
        return isinstance(value, kind) and self.least <= float(value) <= min(self.most, 1e300)


def setting(default: T, help: str, least: float = 1, most: float = math.inf, **more: Any) -> T:
    """Declare a field of a part. The arguments after the default are a :class:`Setting`'s."""
    return Setting(help, least, most, **more)(default)


#: A run has one seed, which it gives to every part that declares this.
SEED = Setting("Of the random draws.", 0, 2**32 - 1)


class Part:
    """A dataclass whose fields are declared with :func:`setting`. Its docstring lists them."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        entries = [
            f"{name}\n{textwrap.indent(_described(each), '    ')}"
            for name, each in vars(cls).items()
            if isinstance(each, Field) and "setting" in each.metadata
        ]
        if entries:
            heading = f"{cleandoc(cls.__doc__ or '')}\n\nOther Parameters\n----------------"
            cls.__doc__ = "\n".join([heading, *entries])

    @classmethod
    @cache
    def declared(cls) -> dict[str, tuple[Setting, Any]]:
        """Each setting's declaration and default, by its name."""
        fields = getattr(cls, "__dataclass_fields__", {})
        found = {name: each.metadata.get("setting") for name, each in fields.items()}
        return {name: (found[name], fields[name].default) for name in fields if found[name]}

    def check(self) -> dict[str, Any]:
        """Refuse a setting that is not allowed. Returns each, with the type of its default."""
        return {
            name: declaration.checked(name, getattr(self, name), default)
            for name, (declaration, default) in self.declared().items()
        }


def _described(each: "Field[Any]") -> str:
    declaration = each.metadata["setting"]
    return f"{declaration.help} It is {declaration.allowed(each.default)}."


def is_plain(value: Any) -> bool:
    """Whether JSON can hold a value."""
    if isinstance(value, tuple | list):
        return all(map(is_plain, value))
    return isinstance(value, bool | int | float | str | None) and value == value  # not NaN
