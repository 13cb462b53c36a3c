"""``train``, ``predict`` and ``extract``: the user's own recordings."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from motionbook.cli.options import (
    AsJson,
    Jobs,
    MethodName,
    Profile,
    Scheduler,
    Seed,
    Settings,
    assignments,
)
from motionbook.errors import InputError, UnusableRecording
from motionbook.profiles import default_profile

Output = Annotated[Path, Option("--output", "-o", dir_okay=False, help="The file to write.")]


def train(
    folder: Annotated[str, Argument(help="Class folders of recordings, or a data set's name.")],
    method: MethodName,
    output: Output,
    profile: Profile = None,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    skip_unusable: Annotated[
        bool, Option("--skip-unusable", help="Train without recordings that cannot be used.")
    ] = False,
) -> None:
    """Fit a method to a folder of recordings, and save the model."""
    from motionbook.benchmark.own import train
    from motionbook.benchmark.parallel import cluster
    from motionbook.methods.model import check_replaceable

    check_replaceable(output)
    profile = profile or default_profile()
    with cluster(scheduler):
        model = train(folder, method, profile, seed, assignments(settings), jobs, skip_unusable)
    model.save(output)
    echo(f"{output}: {method}, with classes {', '.join(model.method.estimator.classes_)}")


def predict(
    model: Annotated[Path, Argument(help="A file that `train` wrote.")],
    recordings: Annotated[list[str], Argument(help="Videos, or folders of frames or videos.")],
    show: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Draw what the method saw here.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Rank the classes for each recording."""
    from motionbook.benchmark.own import predict
    from motionbook.benchmark.parallel import cluster
    from motionbook.methods.model import Model

    trained = Model.load(model)
    with cluster(scheduler):
        answers = predict(trained, recordings, jobs)
    if show:
        from motionbook.plots.seen import write_what_it_saw

        write_what_it_saw(trained, answers, show)
    for answer in answers:
        if message := answer.get("error") or answer.get("remark"):
            echo(f"{answer['path']}: {message}", err=True)
        if "ranking" in answer and not as_json:
            ranking = ", ".join(f"{r['label']} {r['score']:.2f}" for r in answer["ranking"])
            echo(f"{answer['path']}\t{answer['label']}\t{ranking}")
    if as_json:
        echo(json.dumps(answers))
    if any("error" in answer for answer in answers):
        raise Exit(1)


def extract(
    video: Annotated[Path, Argument(help="A video, or a folder of frames.")], output: Output
) -> None:
    """Write dense trajectories in DenseTrack's 436 columns, as .npy or .txt."""
    from motionbook.benchmark.parallel import one_thread
    from motionbook.extract import write_trajectories
    from motionbook.video.read import open_video

    try:
        with one_thread(opencv=False):
            count = write_trajectories(open_video(video), output)
    except UnusableRecording as error:
        raise InputError(f"{video}: {error}") from None
    echo(f"{output}: {count} trajectories")
