"""The front door, for recordings with no labels: name, search, look at or extract from them.

Wherever `recordings` are wanted, a video, a folder of frames, a folder of either, or a list of
those will do. `fps` is the rate of folders of frames, and by default 25.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from motionbook.benchmark.cache import extract_all
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.method import Method
from motionbook.methods.registry import AnyMethod, is_named, make_method, seeded_method
from motionbook.models.answers import check_answers_file, write_answers
from motionbook.models.recogniser import Answer, Recogniser, recordings_at
from motionbook.profiles import default_profile
from motionbook.support.outputs import check_writable
from motionbook.support.parallel import one_thread
from motionbook.support.tables import Rows
from motionbook.video.read import open_video

if TYPE_CHECKING:
    import pandas as pd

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
    report: str | Path | None = None,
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
    report
        An ``.html`` file in which the clips play, with their scores and evidence.
    """
    paths = recordings_at(recordings)
    table, folder = (Path(each).expanduser() if each else None for each in (output, show))
    if table:
        check_answers_file(table, timeline, len(paths))
    if folder:
        check_writable(folder / "seen")
    page = _checked_report(report)
    answers = model.predict_all(paths, timeline=timeline, jobs=jobs, fps=fps)
    if table:
        write_answers(table, answers, timeline)
    if folder:
        for answer in answers:
            answer.shown, remark = _drawn(model.method, answer.path, answer.error, folder, fps)
            answer.remark = "; ".join(filter(None, [answer.remark, remark]))
    if page:
        from motionbook.plots.found import write_predictions

        options = _options(model.method, model.profile, timeline=timeline, fps=fps)
        write_predictions(page, model, answers, options, fps)
    return answers


def search(
    query: str | Path,
    archive: Recordings,
    method: AnyMethod = "dancer",
    top: int = 10,
    *,
    report: str | Path | None = None,
    profile: str | None = None,
    jobs: int | None = None,
    settings: dict[str, Any] | None = None,
    fps: float | None = None,
) -> "pd.DataFrame":
    """The stretches of an archive that move most like a query: path, start, end and score.

    They come best first and do not overlap, and an average stretch scores 0. Only files that no
    earlier search has read are decoded. One that cannot be used is named, and skipped.

    Parameters
    ----------
    query
        A recording, or a time range of one such as ``"feast.mp4@0:45-1:10"``. It is never a hit.
    method
        Any for dances and actions. Its classifier plays no part.
    report
        An ``.html`` file in which the hits play, and can be saved as rows of a ``labels.csv``.
    """
    import pandas as pd

    from motionbook.models import search as searching

    profile, page = profile or default_profile(), _checked_report(report)
    made = seeded_method(method, profile, 0, settings or {})
    found = searching.search(query, archive, made, top, jobs, fps)
    if page:
        from motionbook.plots.found import write_hits

        options = _options(made, profile, query=query, top=top, fps=fps)
        write_hits(page, found, searching.folder_of(archive), options, fps)
    return pd.DataFrame(found.hits)


def _checked_report(report: str | Path | None) -> Path | None:
    if not report:
        return None
    from motionbook.plots.playing import check_report

    check_report(path := Path(report).expanduser())
    return path


def _options(method: Method, profile: str, **others: object) -> dict[str, object]:
    """What a report says of a run. Of a named method, it gives the settings that were changed."""
    usual = make_method(method.name, profile).settings() if is_named(method.name) else {}
    changed = [f"{k}={v}" for k, v in method.settings().items() if (k, v) not in usual.items()]
    return {"method": method.name, "profile": profile, "settings": ", ".join(changed)} | others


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

    shown, remark = write_what_it_saw(method, path, cause, folder, fps)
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
