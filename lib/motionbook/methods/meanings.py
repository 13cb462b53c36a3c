"""What a method and its settings are for, as their docstrings say."""

import inspect
import re
from typing import Any

from motionbook.methods.method import Method

#: An entry of a NumPy docstring: names, perhaps a type, and an indented text.
_ENTRY = re.compile(r"^(\w+(?:, \w+)*)(?: ?:.*)?\n((?: {4}.*\n?)+)", re.MULTILINE)


def meanings(method: Method) -> dict[str, str]:
    """Each setting's meaning, from the class that has it or one that this builds on."""
    parts = [*method.stages, method.estimator]
    parts += [part for stage in method.stages for part in getattr(stage, "parts", ())]
    found: dict[str, str] = {}
    for kind in (kind for part in parts for kind in type(part).__mro__):
        found = _entries(kind) | found
    return {name: found.get(name, "") for name in method.settings()}


def _entries(kind: Any) -> dict[str, str]:
    entries = _ENTRY.findall(inspect.cleandoc(kind.__doc__ or ""))
    return {
        name: " ".join(text.replace("`", "").split())
        for names, text in entries
        for name in names.split(", ")
    }
