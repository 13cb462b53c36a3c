"""Behaviour is pinned here. After a change that you meant, ``make accept`` takes the new outputs.

An output that is added to a canary, or taken out of it, turns nothing stale.
"""

import json
from pathlib import Path

import pytest

from canaries import of_methods, of_models, of_scoring, of_sets
from canaries.sketch import differs
from motionbook.benchmark import canaries
from motionbook.support.parallel import one_thread

CANARIES = of_methods.CANARIES | of_sets.CANARIES | of_scoring.CANARIES | of_models.CANARIES
OUTPUTS = Path(__file__).with_name("outputs.json")


def update(file, name, value):
    """Change one canary's entry. Each has a line of its own."""
    entries = json.loads(file.read_bytes()) | {name: value}
    lines = [f"{json.dumps(key)}: {json.dumps(entries[key])}" for key in sorted(entries)]
    file.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


@pytest.mark.parametrize("name", CANARIES)
def test_canary(name, request):
    with one_thread():
        found = {
            key: value if isinstance(value, str) else [round(float(each), 4) for each in value]
            for key, value in CANARIES[name]()
        }
    stored = json.loads(OUTPUTS.read_bytes()).get(name, {})
    moved = [key for key in found if key in stored and differs(stored[key], found[key])]
    if request.config.getoption("accept"):
        kept = {key: stored[key] for key in found if key in stored and key not in moved}
        update(OUTPUTS, name, found | kept)
        update(canaries.FILE, name, canaries.REVISIONS.get(name, 1) + bool(moved))
    else:
        cure = "If you meant that, run `make accept`, and measure again what turns stale."
        assert not moved, f"{name} behaves differently. {cure}"
        assert found.keys() == stored.keys(), f"{name} has other outputs. {cure}"


def test_each_revision_has_its_outputs():
    assert canaries.REVISIONS.keys() == CANARIES.keys() == json.loads(OUTPUTS.read_bytes()).keys()
