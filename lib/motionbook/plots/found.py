"""The reports of ``search`` and ``predict``: clips that play, with their scores and evidence."""

import os
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import count, cycle
from pathlib import Path

from motionbook.benchmark.cache import features_of
from motionbook.models.evidence import answer_trial, hit_trial, segment_trials
from motionbook.models.model import Model
from motionbook.models.recogniser import NONE_OF_THESE, Answer
from motionbook.models.search import Found, Hit
from motionbook.plots.playing import EXPLAINED, FIRST_ONLY, Page, clock, options_html, paragraph
from motionbook.support.parallel import one_thread, progress
from motionbook.support.sheets import guarded
from motionbook.video.read import open_video

#: Light enough for black text, and told apart with any kind of colour blindness.
TINTS = ("#77aadd", "#ee8866", "#eedd88", "#ffaabb", "#99ddff", "#44bb99", "#bbcc33", "#aaaa00")


def write_hits(
    path: Path, found: Found, folder: Path, options: Mapping[str, object], fps: float | None
) -> None:
    """A search's page. Its ticked clips become rows of a ``labels.csv`` for `folder`."""
    framing = found.method.stages[0].framing
    title = f"What moves like {Path(found.asked.path).name}"
    page = Page(title, len(found.hits) + 1, bool(framing and framing.bars))

    def figure(hit: Hit, number: int) -> str:
        film, inside = open_video(hit.path, fps), _within(hit.path, folder)
        caption = f"{inside or hit.path}, {clock(hit.start)} to {clock(hit.end)}"
        caption = f"{number}. {caption}: score {hit.score:.2f}." if number else f"{caption}."
        evidence = hit_trial(found, hit, film).evidence() if 0 < number <= EXPLAINED else None
        span = hit.start - film.start_time, hit.end - film.start_time
        return page.figure(film, caption, span, evidence, _tick(hit, inside, fps) if inside else "")

    def blocks() -> Iterator[str]:
        yield options_html(options)
        yield from (paragraph(f"{name} is skipped: {why}") for name, why in found.skipped.items())
        yield f"<h2>The query</h2>{figure(found.asked, 0)}<h2>Hits</h2>"
        yield paragraph(
            "An average stretch of this archive scores 0. The best are listed even if none is "
            f"like the query, so watch them. {FIRST_ONLY * (len(found.hits) > EXPLAINED)}"
        )
        yield _form(folder, fps)
        yield from map(figure, progress(found.hits, "report", len(found.hits)), count(1))

    with one_thread():
        page.write(path, blocks())


def _within(path: str, folder: Path) -> str:
    """A path from `folder`, if it is in there."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100, since a link keeps its own name
    return whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else ""


def _tick(hit: Hit, name: str, fps: float | None) -> str:
    """A box that holds a row of ``labels.csv``, up to its label."""
    rate = [f"{fps:g}" * Path(hit.path).is_dir()] if fps else []
    quoted = str(guarded(name)).replace('"', '""')
    row = ",".join([f'"{quoted}"', f"{hit.start:.2f}", f"{hit.end:.2f}", *rate, ""])
    return f'<label><input type="checkbox" data-row="{escape(row)}"> Keep it</label>'


def _form(folder: Path, fps: float | None) -> str:
    return (
        f'<form data-header="path,start,end,{"fps," * bool(fps)}label">'
        f"{paragraph(f'Tick the clips that are right, and save them in {folder}.')}"
        '<p><label>Their label <input name="label" required></label></p>'
        "<p><label>To add to the file of an earlier search, choose it "
        '<input type="file" name="earlier" accept=".csv"></label></p>'
        '<p><button>Save labels.csv</button> <output name="said"></output></p></form>'
    )


def write_predictions(
    path: Path,
    model: Model,
    answers: Sequence[Answer],
    options: Mapping[str, object],
    fps: float | None,
) -> None:
    """The page of a model's answers, or of its timelines."""
    clips, framing = sum(len(a.segments) or 1 for a in answers), model.method.stages[0].framing
    page, numbers = Page(f"What {model.name} says", clips, bool(framing and framing.bars)), count(1)

    def blocks() -> Iterator[str]:
        yield options_html(options)
        yield paragraph(
            f"The classes are {', '.join(model.classes)}. Scores are not probabilities. "
            f"Evidence is for the answer's lead over the mean class. "
            f"{FIRST_ONLY * (clips > EXPLAINED)}"
        )
        for answer in progress(answers, "report", len(answers)):
            if answer.error:
                yield paragraph(f"{answer.path} got no answer: {answer.error}")
            elif answer.segments:
                yield from _timeline(page, model, answer, fps, numbers)
            else:
                yield _answer(page, model, answer, fps, next(numbers) <= EXPLAINED)

    with one_thread():
        page.write(path, blocks())


def _answer(page: Page, model: Model, answer: Answer, fps: float | None, explain: bool) -> str:
    video, evidence = open_video(answer.path, fps), None
    if explain and answer.label:
        array = features_of(video, model.method.stages).load()
        evidence = answer_trial(model.method, answer.label, [array], [0, video.seconds]).evidence()
    scores = ", ".join(f"{label} {score:.2f}" for label, score in answer.ranking[:5])
    remark = f" Note: {answer.remark}." if answer.remark else ""
    caption = f"{answer.path} is {answer.label or NONE_OF_THESE}. Scores: {scores}.{remark}"
    return page.figure(video, caption, evidence=evidence)


def _timeline(
    page: Page, model: Model, answer: Answer, fps: float | None, numbers: Iterator[int]
) -> Iterator[str]:
    film, tints = open_video(answer.path, fps), dict(zip(model.classes, cycle(TINTS)))
    numbered = [(segment, next(numbers)) for segment in answer.segments]
    captions = [f"{clock(a)} to {clock(b)}: {c or NONE_OF_THESE}." for a, b, c in answer.segments]
    buttons = (
        f'<button data-plays="clip{number}" title="{escape(caption)}" '
        f'style="flex: {end - start:.2f} 1 0; background: {tints.get(label or "", "#ddd")}">'
        f"{escape(label or '–')}</button>"
        for ((start, end, label), number), caption in zip(numbered, captions)
    )
    yield f'<h2>{escape(answer.path)}</h2><div class="timeline">{"".join(buttons)}</div>'
    yield paragraph(f"Click a segment to play it. Evidence is of its first window. {answer.remark}")
    trials = iter(segment_trials(model, film, [s for s, n in numbered if n <= EXPLAINED]))
    for ((start, end, _), number), caption in zip(numbered, captions):
        evidence = trial.evidence() if (trial := next(trials, None)) else None
        lead = f" It leads by {sum(evidence.parts.values()):.2f}." if evidence else ""
        span = start - film.start_time, end - film.start_time
        yield page.figure(film, caption + lead, span, evidence, f'<a id="clip{number}"></a>')
