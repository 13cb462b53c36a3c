"""The options that several commands share."""

import ast
import json
from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from motionbook.errors import InputError

Profile = Annotated[str | None, Option(help="smoke, quick (the default) or paper.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds generated sets and methods.")]
MethodName = Annotated[
    str, Option("--method", help="One of `motionbook methods`, FILE.py:NAME, or A+B to fuse them.")
]
Jobs = Annotated[int | None, Option(min=1, help="Processes; by default, one a core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Fps = Annotated[float | None, Option(help="Of folders of frames; by default, 25.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the method.")
]
Conditions = Annotated[
    list[str] | None,
    Option("--condition", metavar="NAME=VALUE", help="Change a set, or a folder's reading."),
]


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A value is written as in JSON or in Python, or else is text."""
    values = {}
    for pair in pairs or []:
        name, equals, text = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(f"write {pair!r} as NAME=VALUE")
        values[name] = _value_of(text)
    return values


def _value_of(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text.lower() if text.isalpha() else text)  # True, and TRUE
    with suppress(SyntaxError, ValueError):
        if text == "None" or text.startswith(("(", "[", "{", ".", "'")):
            return ast.literal_eval(text)
    return text
