"""The ``motionbook`` command. Each subcommand imports what it needs, so that help is quick."""

import atexit
import gc
import logging
import sys

import typer

from motionbook.cli import benchmark, course, data, own, scores, speed
from motionbook.errors import InputError

app = typer.Typer(
    help="Classical recognition of human motion in video: the book and its benchmark.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(scores.methods, scores.evaluate, scores.compare),
    *(own.inspect, own.train, own.predict, own.search, own.extract),
    *(benchmark.run, benchmark.build, course.assignments, speed.speed),
):
    app.command()(command)
app.add_typer(data.data, name="data")
app.add_typer(data.cache, name="cache")


def main() -> None:
    """Run the command. An error that the user can put right gets one line, and status 1."""
    log = logging.getLogger("motionbook")
    messages = logging.StreamHandler(sys.stderr)
    messages.setLevel(logging.INFO)
    log.handlers, log.propagate = [messages], False
    log.setLevel(logging.DEBUG)  # for a run's log file
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    atexit.register(gc.freeze)  # or Python takes every module apart before the prompt returns
    try:
        app(prog_name="motionbook")
    except (InputError, OSError) as error:
        sys.exit(f"motionbook: {error}")
    except MemoryError:
        sys.exit("motionbook: memory ran out; try fewer --jobs, or smaller settings")
