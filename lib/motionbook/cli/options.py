"""The options that several commands share."""

import json
from typing import Annotated, Any

from typer import Option

from motionbook.errors import InputError

Profile = Annotated[str | None, Option(help="smoke, quick (the default) or paper.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds generated sets and methods.")]
MethodName = Annotated[
    str, Option("--method", help="One of `motionbook methods`, or FILE.py:NAME.")
]
Jobs = Annotated[int | None, Option(min=1, help="Processes; by default, one a core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the method.")
]
Conditions = Annotated[
    list[str] | None,
    Option("--condition", metavar="NAME=VALUE", help="Change a set, or a folder's reading."),
]


def assignments(pairs: list[str] | None) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A value is a number, true, false, or else text."""
    values = {}
    for pair in pairs or []:
        name, equals, text = map(str.strip, pair.partition("="))
        if not equals:
            raise InputError(f"write {pair!r} as NAME=VALUE")
        try:
            values[name] = json.loads(text.lower())
        except ValueError:
            values[name] = text
    return values
