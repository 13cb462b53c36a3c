"""Write a model's answers as a table, or a timeline as subtitles."""

import html
from collections.abc import Sequence
from pathlib import Path

from motionbook.errors import InputError
from motionbook.models.recogniser import NONE_OF_THESE, Answer
from motionbook.support.outputs import check_writable
from motionbook.support.sheets import write_csv
from motionbook.support.storage import check_ours, write_text

#: Both tables begin alike, and as no ``labels.csv`` does.
COLUMNS = ("path", "label", "unknown")
SUBTITLES = "WEBVTT - motionbook\n"


def check_answers_file(path: Path, timeline: bool, recordings: int) -> None:
    """Refuse, before any work, a file that could not hold the answers or that is not ours."""
    if path.suffix.lower() == ".csv":
        check_ours(path, ",".join(COLUMNS), "a table of answers")
    elif path.suffix.lower() != ".vtt":
        raise InputError(f"the output must end in .csv or .vtt, which {path} does not")
    elif not timeline or recordings != 1:
        raise InputError("subtitles are the timeline of one film: give one, and --timeline")
    else:
        check_ours(path, SUBTITLES, "a timeline of motionbook's")
    check_writable(path)


def write_answers(path: Path, answers: Sequence[Answer], timeline: bool) -> None:
    """A row for each recording or, with a `timeline`, for each segment; or a cue for each."""
    check_answers_file(path, timeline, len(answers))
    if path.suffix.lower() == ".vtt":
        if not answers[0].error:
            write_text(path, subtitles(answers[0]))
        return
    more = ("start", "end") if timeline else ("best", "score", "second", "second_score")
    rows = [row for answer in answers for row in _rows(answer)]
    write_csv(path, (*COLUMNS, *more, "remark", "error"), [dict.fromkeys(more) | r for r in rows])


def _rows(answer: Answer) -> list[dict[str, object]]:
    if answer.segments:
        return [vars(answer) | s._asdict() | {"unknown": s.label is None} for s in answer.segments]
    leaders = [value for ranked in answer.ranking[:2] for value in ranked]
    return [vars(answer) | dict(zip(("best", "score", "second", "second_score"), leaders))]


def subtitles(answer: Answer) -> str:
    """A timeline as WebVTT, in which no label is taken for a tag or a time."""
    cues = [
        f"{_clock(start)} --> {_clock(end)}\n"
        f"{html.escape(' '.join((label or NONE_OF_THESE).split()), quote=False)}\n"
        for start, end, label in answer.segments
    ]
    return "\n".join([SUBTITLES, *cues])


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
