"""``assignments``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, echo


def assignments(folder: Annotated[Path, Argument(help="Made if it is missing.")]) -> None:
    """Write the students' copies of the assignments. No file is replaced."""
    from motionbook.runner.assignments import hand_out

    for file, written in hand_out(folder).items():
        echo(file if written else f"{file} is there already, and was left alone", err=not written)
