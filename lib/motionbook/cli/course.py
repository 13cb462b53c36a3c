"""``assignments``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from motionbook.errors import InputError


def assignments(
    folder: Annotated[Path, Argument(help="Made if it is missing.")],
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME...", help="Just these, as in: --only 1-flow 3.")
    ] = None,
    course: Annotated[
        bool, Option("--course", help="Write an nbgrader course, with solutions and hidden tests.")
    ] = False,
    repository: Annotated[
        str, Option(metavar="URL", help="For the copies' links and their install cell.")
    ] = "",
) -> None:
    """Write the students' copies of the assignments, or a course to mark. No file is replaced."""
    from motionbook.runner.assignments import hand_out, write_course
    from motionbook.runner.book import book_config

    if more and not only:  # an option takes one word, so the names after the first arrive here
        raise InputError(f"give one folder; to pick assignments, write --only {' '.join(more)}")
    names, address = [*(only or []), *(more or [])], book_config(repository)["repository"]["url"]
    for file, written in (write_course if course else hand_out)(folder, names, address).items():
        echo(file if written else f"{file} is there already, and was left alone", err=not written)
