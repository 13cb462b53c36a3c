"""One page that needs no network: rates, groups, confusions, and each mistake."""

import base64
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import cv2
import pandas as pd

from motionbook.benchmark.comparison import paired_tests, readable_tests, titled
from motionbook.benchmark.results import Result
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.errors import UnusableRecording
from motionbook.plots.pictures import side_by_side
from motionbook.plots.results import confusion_counts, key_of
from motionbook.support.commands import commands_html
from motionbook.support.storage import check_ours, write_text
from motionbook.support.tables import table_html
from motionbook.video.base import Span, Video
from motionbook.video.conform import conform

BEGINNING = '<!DOCTYPE html>\n<html lang="en">\n<meta name="generator" content="motionbook">\n'
STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 60rem; margin: auto; padding: 1rem; }
h1, h2, p, code, figcaption { overflow-wrap: anywhere; }
.results { overflow-x: auto; margin-bottom: 1rem; }
.results-title, figcaption { color: #444; font-size: 0.9rem; }
table { border-collapse: collapse; }
td, th { padding: 0.25rem 0.6rem; text-align: left; border-bottom: 1px solid #ddd; }
.confusion td { text-align: center; }
.confusion thead th { writing-mode: vertical-rl; text-align: right; }
.mistake { display: flex; flex-wrap: wrap; gap: 0.5rem 1rem; border-top: 1px solid #ddd; }
figure { flex: 1 1 20rem; margin: 0.5rem 0; }
img { max-width: 100%; }
"""


def check_report(path: Path) -> None:
    """Refuse to write a report over anything but a report."""
    check_ours(path, BEGINNING, "a report of motionbook's")


def write_report(path: Path, scored: Sequence[Result]) -> None:
    """Write the page for one or more results on one data set."""
    check_report(path)
    first = scored[0]
    results = titled(scored) if scored[1:] else {key_of(None, scored)(first): first}
    dataset = load_dataset(first.dataset, first.profile, first.seed, **first.conditions)
    recordings = {recording.name: recording for recording in dataset.recordings}
    rates = [{"method": title, "rate": str(result)} for title, result in results.items()]
    run = f"{first.kind}; protocol {first.protocol}, profile {first.profile}, seed {first.seed}"
    parts = [f"<h1>{escape(dataset.name)}</h1>", f"<p>{escape(f'{run}. {dataset.caveat}')}</p>"]
    parts.append(table_html(rates))
    if any(result.shuffle for result in scored):
        parts.append("<p>The training labels were shuffled: a control, which should fail.</p>")
    commands = [result.provenance["command"] for result in scored]
    parts.append(commands_html(commands, "To run this again"))
    if len(results) > 1:
        parts.append(table_html(readable_tests(paired_tests(results)), "Paired tests"))
    parts += ["<h2>Groups</h2>", _groups(results, recordings)]
    for title, result in results.items():
        parts += [f"<h2>{escape(title)}: confusions</h2>", _confusions(result)]
        parts += [f"<h2>{escape(title)}: mistakes</h2>", *mistakes_html(result, recordings)]
    head = (
        '<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n'
        f'<link rel="icon" href="data:,">\n<title>{escape(dataset.name)}</title>\n'
        f"<style>{STYLE}</style>\n"
    )
    write_text(path, BEGINNING + head + "\n".join(parts) + "\n</html>\n")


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


def mistakes_html(result: Result, recordings: Mapping[str, Recording]) -> list[str]:
    """A block for each mistake: its frames, beside those of the recording that it was most like."""
    blocks = []
    for decision in (each for each in result.decisions if each.rank != 1):
        cause = result.unusable.get(decision.recording, "there was too little to train on")
        answer = decision.predicted
        outcome = f"was taken for {answer}" if answer else f"got no answer: {cause}"
        figures = [figure_html(recordings[decision.recording], "", f", and {outcome}")]
        if decision.nearest:
            figures.append(
                figure_html(recordings[decision.nearest], "In training, most like it: ", "")
            )
        blocks.append(f'<div class="mistake">{"".join(figures)}</div>')
    return blocks or ["<p>There are none.</p>"]


def figure_html(recording: Recording, before: str = "", after: str = "") -> str:
    """Three frames of a recording, with its name and class between `before` and `after`."""
    caption = escape(f"{before}{recording.name} is {recording.label}{after}.")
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
