"""``train``, ``predict``, ``search``, ``inspect`` and ``extract``: the user's own recordings."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

import motionbook as mb
from motionbook.cli.options import (
    AsJson,
    Conditions,
    Fps,
    Jobs,
    MethodName,
    Profile,
    Scheduler,
    Seed,
    Settings,
    assignments,
)

if TYPE_CHECKING:
    from motionbook.models.recogniser import Answer

Output = Annotated[Path, Option("--output", "-o", dir_okay=False, help="The file to write.")]
Recordings = Annotated[list[str], Argument(help="Videos, or folders of frames or videos.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", dir_okay=False, help="Write a page whose clips play.")
]


def train(
    folder: Annotated[str, Argument(help="Class folders of recordings, or a data set's name.")],
    method: MethodName,
    output: Output,
    profile: Profile = None,
    seed: Seed = 0,
    settings: Settings = None,
    conditions: Conditions = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    skip_unusable: Annotated[
        bool, Option("--skip-unusable", help="Train without recordings that cannot be used.")
    ] = False,
) -> None:
    """Fit a method to a folder of recordings, and save the model."""
    from motionbook.models.model import check_replaceable

    check_replaceable(output)
    with mb.cluster(scheduler):
        model = mb.train(
            folder,
            method,
            profile=profile,
            seed=seed,
            jobs=jobs,
            settings=assignments(settings),
            conditions=assignments(conditions),
            skip_unusable=skip_unusable,
        )
    model.save(output)
    echo(f"{output}: {method}, with classes {', '.join(model.classes)}")


def predict(
    model: Annotated[Path, Argument(help="A file that `train` wrote.")],
    recordings: Recordings,
    method: Annotated[
        str | None, Option(metavar="FILE.py:NAME", help="The model's method, if it is your own.")
    ] = None,
    timeline: Annotated[bool, Option("--timeline", help="Label a long film by time.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Write a .csv, or a .vtt.")
    ] = None,
    show: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Draw what the method saw here.")
    ] = None,
    report: Report = None,
    jobs: Jobs = None,
    fps: Fps = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Name each recording, or say that it is of none of the classes."""
    from motionbook.support.parallel import cluster

    trained = mb.load(model, method)
    with cluster(scheduler):
        answers = mb.predict(
            trained,
            recordings,
            timeline=timeline,
            output=output,
            show=show,
            report=report,
            jobs=jobs,
            fps=fps,
        )
    for answer in answers:
        if message := answer.error or answer.remark:
            echo(f"{answer.path}: {message}", err=True)
        if not (answer.error or as_json):
            echo(_as_text(answer))
    if as_json:
        echo(json.dumps([answer.record() for answer in answers]))
    if any(answer.error for answer in answers):
        raise Exit(1)


def _as_text(answer: "Answer") -> str:
    from motionbook.models.recogniser import NONE_OF_THESE

    if answer.segments:
        return "\n".join(
            f"{answer.path}\t{start:.2f}\t{end:.2f}\t{label or NONE_OF_THESE}"
            for start, end, label in answer.segments
        )
    ranking = ", ".join(f"{label} {score:.2f}" for label, score in answer.ranking)
    return f"{answer.path}\t{answer.label or NONE_OF_THESE}\t{ranking}"


def search(
    query: Annotated[str, Argument(help="A recording, or a range of one: FILM@0:45-1:10.")],
    archive: Recordings,
    method: MethodName = "dancer",
    top: Annotated[int, Option(min=1, help="The most hits.")] = 10,
    report: Report = None,
    profile: Profile = None,
    settings: Settings = None,
    jobs: Jobs = None,
    fps: Fps = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Find the stretches of other recordings that move like the query."""
    from motionbook.support.parallel import cluster

    changes = assignments(settings)
    with cluster(scheduler):
        table = mb.search(
            query,
            archive,
            method,
            top,
            report=report,
            profile=profile,
            jobs=jobs,
            settings=changes,
            fps=fps,
        )
    hits = table.to_dict("records")
    lines = ["{path}\t{start:.2f}\t{end:.2f}\t{score:.2f}".format(**hit) for hit in hits]
    echo(json.dumps(hits) if as_json else "\n".join(lines))


def inspect(
    recordings: Recordings,
    method: MethodName,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", file_okay=False, help="Where to draw.")
    ],
    profile: Profile = None,
    settings: Settings = None,
    jobs: Jobs = None,
    fps: Fps = None,
) -> None:
    """Show what a method sees, with no model, up to any step that refuses."""
    changes = assignments(settings)
    seen = mb.inspect(
        recordings, method, output, profile=profile, jobs=jobs, settings=changes, fps=fps
    )
    for path, shown, error, remark in seen:
        if message := "; ".join(filter(None, [error, remark])):
            echo(f"{path}: {message}", err=True)
        echo(f"{path}\t{'refused' if error else 'usable'}\t{shown}")
    if any(each.error for each in seen):
        raise Exit(1)


def extract(
    video: Annotated[Path, Argument(help="A video, or a folder of frames.")], output: Output
) -> None:
    """Write dense trajectories in DenseTrack's 436 columns, as .npy or .txt."""
    echo(f"{output}: {mb.extract(video, output)} trajectories")
