"""The report of ``evaluate`` and ``compare``: rates, groups, confusions, and each mistake."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import chain, groupby
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.comparison import paired_tests, readable_tests, titled
from motionbook.benchmark.protocols import make_folds, splitter_of
from motionbook.benchmark.results import Result
from motionbook.benchmark.scoring import Decision
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.catalogue import is_named
from motionbook.methods.method import Method
from motionbook.models.evidence import Evidence, answer_trial
from motionbook.plots.pictures import side_by_side
from motionbook.plots.playing import EXPLAINED, FIRST_ONLY, Page, check_report, paragraph
from motionbook.plots.results import confusion_counts, key_of
from motionbook.support.commands import commands_html
from motionbook.support.parallel import one_thread, progress
from motionbook.support.tables import table_html
from motionbook.video.base import Span, Video
from motionbook.video.conform import conform


def write_report(path: Path, scored: Sequence[Result]) -> None:
    """Write the page for one or more results on one data set."""
    check_report(path)
    first = scored[0]
    results = titled(scored) if scored[1:] else {key_of(None, scored)(first): first}
    dataset = load_dataset(first.dataset, first.profile, first.seed, **first.conditions)
    recordings = {recording.name: recording for recording in dataset.recordings}
    rates = [{"method": title, "rate": str(result)} for title, result in results.items()]
    run = f"{first.kind}; protocol {first.protocol}, profile {first.profile}, seed {first.seed}"
    parts = [paragraph(f"{run}. {dataset.caveat}"), table_html(rates)]
    if any(result.shuffle for result in scored):
        parts.append("<p>The training labels were shuffled: a control, which should fail.</p>")
    commands = [result.provenance["command"] for result in scored]
    parts.append(commands_html(commands, "To run this again"))
    if len(results) > 1:
        parts.append(table_html(readable_tests(paired_tests(results)), "Paired tests"))
    parts += ["<h2>Groups</h2>", _groups(results, recordings)]
    for title, result in results.items():
        parts += [f"<h2>{escape(title)}: confusions</h2>", _confusions(result)]
    # The mistakes come last, since a page that runs out of room loses its end.
    page = Page(dataset.name, 3 * sum(result.total - result.correct for result in scored))
    played = (_played(page, title, result, recordings) for title, result in results.items())
    with one_thread():
        page.write(path, chain(parts, *played))


def _groups(results: Mapping[str, Result], recordings: Mapping[str, Recording]) -> str:
    if not next(iter(results.values())).groups:
        return (
            "<p>There are none: each recording stood alone. If some share a take, a person or a "
            "place, give them a group in labels.csv, or this score flatters.</p>"
        )
    columns = {}
    for title, result in results.items():
        right = pd.Series([decision.rank == 1 for decision in result.decisions])
        groups = right.groupby([recordings[d.recording].group for d in result.decisions])
        columns[title] = groups.agg(lambda each: f"{each.sum()}/{len(each)}")
    caption = "The decisions that were right, in each group"
    return table_html(pd.DataFrame(columns).rename_axis("group"), caption)


def _confusions(result: Result) -> str:
    counts = confusion_counts(result)
    answers = "".join(f"<th>{escape(name or '(no answer)')}</th>" for name in counts.columns)
    rows = []
    for label, row in counts.iterrows():
        shades = 0.6 * row / max(row.sum(), 1)
        cells = (
            f'<td style="background: rgb(0 114 178 / {shade:.2f})">{count or ""}</td>'
            for count, shade in zip(row, shades)
        )
        rows.append(f"<tr><th>{escape(str(label))}</th>{''.join(cells)}</tr>")
    return (
        '<div class="results-title">Each row is a true class, and each column an answer.</div>'
        f'<div class="results"><table class="confusion"><thead><tr><td></td>{answers}</tr></thead>'
        f"{''.join(rows)}</table></div>"
    )


def _mistakes(result: Result) -> list[Decision]:
    return [decision for decision in result.decisions if decision.rank != 1]


def _taught(result: Result, recordings: Mapping[str, Recording]) -> dict[int, list[Recording]]:
    """Each fold's usable training recordings; none if a splitter of the user's own made them."""
    every = list(recordings.values())
    try:
        folds = make_folds(every, splitter_of(result.protocol, result.seed) or result.protocol)
    except InputError:
        return {}
    usable = [each.name not in result.unusable for each in every]
    return {k: [every[i] for i in fold.train if usable[i]] for k, fold in enumerate(folds)}


def _with_examples(
    result: Result, recordings: Mapping[str, Recording]
) -> Iterator[list[tuple[Recording, str, str]]]:
    """Each mistake, and training clips of the true class and the one named, with captions' ends."""
    taught = _taught(result, recordings)
    for decision in _mistakes(result):
        cause = result.unusable.get(decision.recording, "there was too little to train on")
        answer = decision.predicted
        outcome = f"was taken for {answer}" if answer else f"got no answer: {cause}"
        scores = [
            f"{label} {score:.2f}"
            for place, (label, score) in enumerate(decision.scores.items())
            if place < 3 or label == decision.label
        ]
        outcome += f". Scores: {', '.join(scores)}" * bool(scores)
        shown = [(recordings[decision.recording], "", f", and {outcome}")]
        nearest = [recordings[decision.nearest]] if decision.nearest else []
        known = nearest + [r for r in taught.get(decision.fold, []) if r.name != decision.recording]
        for label, role in ((decision.label, "its true class"), (answer, "the class named")):
            if answer and (example := next((r for r in known if r.label == label), None)):
                alike = ", and most like it" * (example.name == decision.nearest)
                shown.append((example, f"In training, of {role}{alike}: ", ""))
        yield shown


def _evidence(result: Result, recordings: Mapping[str, Recording]) -> Iterator[Evidence | None]:
    """For each of the first mistakes, by the model of its fold, which is fitted again."""
    method, taught = result.configuration().make_method(), _taught(result, recordings)
    for fold, decisions in groupby(_mistakes(result)[:EXPLAINED], lambda each: each.fold):
        fitted, train = None, taught.get(fold)
        for decision in decisions:
            if not (train and decision.predicted):
                yield None
                continue
            labels, groups = [r.label for r in train], [r.group for r in train]
            fitted = fitted or method.fit(_arrays(method, train), labels, groups)
            tested = recordings[decision.recording]
            arrays, edges = _arrays(method, [tested]), [0, tested.video.seconds]
            yield answer_trial(fitted, decision.predicted, arrays, edges).evidence()


def _arrays(method: Method, recordings: Sequence[Recording]) -> list[np.ndarray]:
    return [each.load() for each in extract_all([r.video for r in recordings], method.stages)]


def _played(
    page: Page, title: str, result: Result, recordings: Mapping[str, Recording]
) -> Iterator[str]:
    """The mistakes as clips. There is evidence if the folds' models can be made again, cheaply."""
    yield f"<h2>{escape(title)}: mistakes</h2>"
    count = len(_mistakes(result))
    again = is_named(result.method) and result.source == "fresh" and not result.shuffle
    again = again and result.configuration().make_method().stages[0].framing is not None
    if again or not count:
        about = "Evidence is for the wrong answer's lead over the mean class. "
        yield paragraph(about + FIRST_ONLY * (count > EXPLAINED) if count else "There are none.")
    explained = _evidence(result, recordings) if again else iter(())
    for shown in progress(_with_examples(result, recordings), "report", count):
        evidence = [next(explained, None), None, None]
        figures = (
            page.figure(each[0].video, _caption(*each), evidence=its)
            for each, its in zip(shown, evidence)
        )
        yield f'<div class="mistake">{"".join(figures)}</div>'


def mistakes_html(result: Result, recordings: Mapping[str, Recording]) -> list[str]:
    """For a book, a block of stills for each mistake, and for the two classes that it confused."""
    rows = (
        "".join(figure_html(*each) for each in row) for row in _with_examples(result, recordings)
    )
    return [f'<div class="mistake">{row}</div>' for row in rows] or ["<p>There are none.</p>"]


def _caption(recording: Recording, before: str, after: str) -> str:
    return f"{before}{recording.name} is {recording.label}{after}."


def figure_html(recording: Recording, before: str = "", after: str = "") -> str:
    """Three frames of a recording, with its name and class between `before` and `after`."""
    caption = escape(_caption(recording, before, after))
    try:
        source = f"data:image/jpeg;base64,{_strip(recording.video)}"
    except UnusableRecording:
        return f"<figure><figcaption>{caption}</figcaption></figure>"
    image = f'<img src="{source}" alt="Three frames of {escape(recording.name)}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _strip(video: Video) -> str:
    """Three frames from along a video, side by side, as JPEG in base 64."""
    seconds = video.seconds  # which some videos must be read through to learn
    spans = (Span(video, share * seconds, seconds) for share in (0.15, 0.45, 0.75))
    frames = [next(iter(conform(span, 108, bars=False))) for span in spans]
    strip = cv2.cvtColor(side_by_side(*frames), cv2.COLOR_RGB2BGR)
    return base64.b64encode(cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]).decode()
