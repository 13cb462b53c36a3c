"""The files of a motion capture set, as its manifest lists them."""

import csv
from collections import defaultdict

from motionbook.errors import InputError
from motionbook.support.storage import PROJECT, data_dir
from motionbook.synthetic.capture import Take


def listed_takes(name: str) -> dict[str, list[dict[str, str]]]:
    """The manifest's rows, by label."""
    text = (PROJECT / "data" / "manifests" / f"{name}.csv").read_text("utf-8")
    rows = defaultdict(list)
    for row in csv.DictReader(text.splitlines()):
        rows[row["label"]].append(row)
    return dict(sorted(rows.items()))


def open_take(name: str, row: dict[str, str]) -> Take:
    """The take that a row of the manifest names."""
    path = data_dir() / name / row["path"]
    if not path.is_file():
        raise InputError(f"{path} is missing; run `motionbook data fetch {name}`")
    return Take.of(path)
