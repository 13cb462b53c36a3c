"""Whether the code still behaves as it did when a record or a model was made.

A canary is a small fixed input to one method, data set or protocol, whose output the tests pin.
``make accept`` takes the new output of each that has moved, and raises its revision in
``data/canaries.json``. A record or a model keeps the revisions of those that it rests on.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from motionbook.support.storage import PROJECT

FILE = PROJECT / "data" / "canaries.json"
REVISIONS: dict[str, int] = json.loads(FILE.read_bytes())


def of_method(name: str, settings: Mapping[str, Any]) -> list[str]:
    """The canaries of a named method, of each member of a fused one, and of these choices."""
    members = [f"method {member}" for member in name.split("+")]
    shared = ["reading", *["fusion"] * (len(members) > 1)]
    return [*shared, *members, *(c for each in members for c in _of_choices(each, settings))]


def of_set(name: str, profile: str, conditions: Mapping[str, Any]) -> list[str]:
    """The canaries of a registered set, of its sizes at a profile, and of these conditions."""
    return [f"set {name}", f"set {name} at {profile}", *_of_choices(f"set {name}", conditions)]


def of_run(run: Any, method: str) -> list[str]:
    """The canaries of a configuration or of its result, whose method has that name."""
    data = of_set(run.dataset, run.profile, run.conditions)
    return ["scoring", f"protocol {run.protocol}", *data, *of_method(method, run.settings)]


def _of_choices(whose: str, choices: Mapping[str, Any]) -> list[str]:
    return [f"{whose} {key}={_as_text(value)}" for key, value in choices.items()]


def _as_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def revisions(names: Iterable[str]) -> dict[str, int]:
    """Today's revision of each name that has a canary."""
    return {name: REVISIONS[name] for name in names if name in REVISIONS}


def moved(stored: Mapping[str, int], current: Mapping[str, int]) -> list[str]:
    """The canaries whose revision is not the stored one. A new canary starts at 1, as it was."""
    return [name for name, revision in current.items() if stored.get(name, 1) != revision]
