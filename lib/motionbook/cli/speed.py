"""``speed``."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from motionbook.cli.options import AsJson
from motionbook.errors import InputError


def speed(
    video: Annotated[Path | None, Argument(help="Time trajectories on this clip alone.")] = None,
    frames: Annotated[str, Option(metavar="FIRST-LAST", help="Of the clip, from 1.")] = "",
    size: Annotated[str, Option(metavar="WxH", help="Resize the clip first.")] = "",
    reference: Annotated[str, Option(metavar="PROGRAM", help="A DenseTrack to time too.")] = "",
    only: Annotated[str, Option(help="One part, such as trajectories or book.")] = "",
    record: Annotated[bool, Option("--record", help="Also save to data/results.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory."""
    from motionbook.speed.suite import measure_clip, measure_speed, record_speed

    if (frames or size) and not video:
        raise InputError("--frames and --size need a clip")
    rows = []
    for row in (
        measure_clip(video, frames, size, reference) if video else measure_speed(only, reference)
    ):
        rows.append(row)
        if not as_json:
            echo(f"{row['measure']:<66}{row['value']:>9.2f} {row['unit']}")
    if as_json:
        echo(json.dumps(rows))
    if record:
        record_speed(rows, given_clip=bool(video))
