"""The front door, for recordings with no labels: name them, look at them, extract from them.

Wherever `recordings` are wanted, a video, a folder of frames, a folder of either, or a list of
those will do. `fps` is the rate of folders of frames, and by default 25.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from motionbook.benchmark.cache import extract_all
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.method import Method
from motionbook.methods.registry import AnyMethod, seeded_method
from motionbook.models.answers import check_answers_file, write_answers
from motionbook.models.recogniser import Answer, Recogniser, recordings_at
from motionbook.profiles import default_profile
from motionbook.support.outputs import check_writable
from motionbook.support.parallel import one_thread
from motionbook.support.tables import Rows
from motionbook.video.read import open_video

Recordings = str | Path | Sequence[str | Path]


def load(path: str | Path, method: AnyMethod | None = None) -> Recogniser:
    """Read a model. Its file holds no code, so a `method` of your own must be given again."""
    return Recogniser.load(path, method)


def predict(
    model: Recogniser,
    recordings: Recordings,
    *,
    timeline: bool = False,
    output: str | Path | None = None,
    show: str | Path | None = None,
    jobs: int | None = None,
    fps: float | None = None,
) -> list[Answer]:
    """A model's answer for each recording. One that cannot be used gets an ``error``.

    Parameters
    ----------
    output
        A ``.csv`` file for the answers, or a ``.vtt`` file for one film's timeline.
    show
        A folder in which to draw what the method saw.
    """
    paths = recordings_at(recordings)
    table, folder = (Path(each).expanduser() if each else None for each in (output, show))
    if table:
        check_answers_file(table, timeline, len(paths))
    if folder:
        check_writable(folder / "seen")
    answers = model.predict_all(paths, timeline=timeline, jobs=jobs, fps=fps)
    if table:
        write_answers(table, answers, timeline)
    if folder:
        for answer in answers:
            answer.shown, remark = _drawn(model.method, answer.path, answer.error, folder, fps)
            answer.remark = "; ".join(filter(None, [answer.remark, remark]))
    return answers


class Seen(NamedTuple):
    """The file that shows what a method saw of a recording, and the cause of any refusal."""

    path: str
    shown: str
    error: str
    remark: str


def inspect(
    recordings: Recordings,
    method: AnyMethod,
    folder: str | Path,
    *,
    profile: str | None = None,
    jobs: int | None = None,
    settings: dict[str, Any] | None = None,
    fps: float | None = None,
) -> Rows[Seen]:
    """Draw in `folder` what a method sees, with no model, up to any step that refuses."""
    made = seeded_method(method, profile or default_profile(), 0, settings or {})
    paths, folder = recordings_at(recordings), Path(folder).expanduser()
    check_writable(folder / "seen")
    features = extract_all([open_video(path, fps) for path in paths], made.stages, jobs)
    seen: Rows[Seen] = Rows()
    for path, each in zip(paths, features):
        shown, remark = _drawn(made, path, each.cause, folder, fps)
        seen.append(Seen(path, shown, each.cause, "; ".join(filter(None, [each.remark, remark]))))
    return seen


def _drawn(
    method: Method, path: str, cause: str, folder: Path, fps: float | None
) -> tuple[str, str]:
    from motionbook.plots.seen import write_what_it_saw  # matplotlib is slow to import

    shown, remark = write_what_it_saw(method, path, cause, folder)
    return str(shown), remark


def extract(video: str | Path, output: str | Path) -> int:
    """Write dense trajectories in DenseTrack's 436 columns, as ``.npy`` or ``.txt``.

    They are found at the clip's own size and rate. Returns their number.
    """
    from motionbook.densetrack import write_trajectories

    check_writable(output := Path(output).expanduser())
    try:
        with one_thread(opencv=False):
            return write_trajectories(open_video(Path(video).expanduser()), output)
    except UnusableRecording as error:
        raise InputError(f"{video}: {error}") from None
