"""Columns that we do not know by their headings."""

import json
import re
import shlex

import pytest

from laying_out import lay_out, summary
from motionbook.cli.options import assignments
from motionbook.datasets.registry import load_dataset
from motionbook.errors import InputError

CLIPS = [f"{label}/{k}.mp4" for label in ("hop", "turn") for k in (1, 2, 3)]


def sheet(folder, **columns):
    rows = zip(["path", *CLIPS], *([heading, *cells] for heading, cells in columns.items()))
    text = "\n".join(";".join(map(str, row)) for row in rows)
    (lay_out(folder, *CLIPS) / "labels.csv").write_text(text, "utf-8")
    return folder


def ways_out(folder):
    """The conditions that a refusal offers: to use the column, and to wave it through."""
    with pytest.raises(InputError) as refusal:
        summary(folder)
    offers = re.fullmatch(r".*; give (.*) if so, or else (.*)", str(refusal.value)).groups()
    return [assignments(shlex.split(offer)[1::2]) for offer in offers]


@pytest.mark.parametrize(
    "heading", ["dancer", "Subject ID", "χορευτής", "舞者", "fold", "2024", ""]
)
@pytest.mark.parametrize("cells", ["abcabc", "123231", "aabbcc", "abcade"])
def test_values_that_repeat_stop_the_reading_until_they_are_settled(tmp_path, heading, cells):
    use, wave = ways_out(sheet(tmp_path, **{heading: cells}))
    assert [row[2] for row in summary(tmp_path, **use)] == list(cells)
    assert [row[2] for row in summary(tmp_path, **wave)] == CLIPS


@pytest.mark.parametrize("heading", ["subset", "set", "Teilmenge"])
@pytest.mark.parametrize("words", ["train test", "Training TESTING", "entrenamiento prueba"])
def test_values_that_are_splits(tmp_path, heading, words):
    train, test = words.split()
    use, _ = ways_out(sheet(tmp_path, group="abcdef", **{heading: [train, train, test] * 2}))
    assert [row[3] for row in summary(tmp_path, **use)] == ["train", "train", "test"] * 2


@pytest.mark.parametrize(
    ("columns", "start"),
    [
        ({"Anfang": "123456", "Ende": "777777"}, 1),
        ({"début": ["0:01,5"] * 6, "fin": ["0:07"] * 6}, 1.5),
        ({"in (ms)": range(1500, 1506), "out (ms)": range(7000, 7006)}, 1.5),
        ({"begin_time_ss_msec": ["１.５"] * 6, "end_time_ss_msec": "777777"}, 1.5),
        ({"start": "123456", "hasta": "777777"}, 1),
    ],
)
def test_values_that_are_times(tmp_path, columns, start):
    use, _ = ways_out(sheet(tmp_path, **columns))
    span = load_dataset(tmp_path, "quick", **use).recordings[0].video
    assert (span.start, span.end) == (start, 7)


def test_a_lone_column_that_tells_a_films_rows_apart_is_its_start(tmp_path):
    (lay_out(tmp_path, "a.mp4") / "labels.csv").write_text("path,label,ab\na.mp4,x,0\na.mp4,y,9")
    assert ways_out(tmp_path)[0] == {"start": "ab"}


@pytest.mark.parametrize(
    "columns",
    [
        {"dancer": "abcabc", "group": [""] * 6},
        {"subset": ["train", "test"] * 3, "split": [""] * 6},
        {"Anfang": "123456", "Ende": "777777", "start": [""] * 6, "end": [""] * 6},
        {"Anmerkung": ["filmed in the rain at night", "", "shaky", "a test of the lamp", "", ""]},
        {"notes": ["good", "good", "dark", "", "good", "dark"]},
        {"dance in Greek": "αααβββ", "camera": "xxxxxx", "id": "123456"},
        {"height": [1.72, 1.8, 1.72, 1.65, 1.8, 1.9]},
    ],
)
def test_other_columns_are_ignored_by_name(tmp_path, caplog, columns):
    assert summary(sheet(tmp_path, **columns)) == [(c, c.split("/")[0], c, "") for c in CLIPS]
    assert f"ignoring {next(iter(columns))!r}" in caplog.text


def test_one_step_waves_every_doubt_through(tmp_path):
    _, wave = ways_out(sheet(tmp_path, dancer="abcabc", hall="xyxyxy", set=["train", "test"] * 3))
    assert summary(tmp_path, **wave) == summary(tmp_path, ignore=["Hall", "dancer", "set"])


def test_a_stated_column_stands_over_one_with_our_heading(tmp_path):
    sheet(tmp_path, group="xxxyyy", dancer="abcabc")
    assert [row[2] for row in summary(tmp_path, group="Dancer")] == list("abcabc")


def test_every_heading_may_be_foreign(tmp_path):
    (lay_out(tmp_path, "a.mp4") / "labels.csv").write_text("Tänze\nDatei;Tanz\na.mp4;x", "utf-8")
    with pytest.raises(InputError, match="--condition label=Tanz"):
        summary(tmp_path, path="Datei")
    assert summary(tmp_path, path="Datei", label="Tanz") == [("a.mp4", "x", "a.mp4", "")]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"group": "dnacer"}, "group=dnacer: .* has no such column; it has path, dancer"),
        ({"ignore": "dancer,hall"}, "ignore=hall: .* has no such column"),
        ({"groups": "dancer"}, "no condition 'groups'; it has path, label, group"),
        ({"group": "dancer", "fps": 0}, "fps must be a number"),
    ],
)
def test_a_faulty_condition_is_refused(tmp_path, conditions, message):
    with pytest.raises(InputError, match=message):
        load_dataset(sheet(tmp_path, dancer="abcabc"), "quick", **conditions)


def test_without_a_sheet_only_the_rate_can_be_given(tmp_path):
    lay_out(tmp_path, "a/walk/1.png", "a/walk/2.png")
    assert load_dataset(tmp_path, "quick", fps=30).recordings[0].video.fps == 30
    with pytest.raises(InputError, match=r"has no labels\.csv, so group names no column"):
        summary(tmp_path, group="dancer")


def test_the_command_takes_the_condition_that_it_offered(swings, motionbook):
    clips = sorted(path.relative_to(swings).as_posix() for path in swings.glob("*/*.MOV"))
    rows = [f"{clip},{dancer}" for clip, dancer in zip(clips, "abcabc")]
    (swings / "labels.csv").write_text("\n".join(["path,dancer", *rows]), "utf-8")
    command = ["evaluate", swings, "--method", "single-frame", "--jobs", 1, "--json"]
    status, _, message = motionbook(*command)
    assert (status, message.count("\n")) == (1, 1)
    assert "give --condition group=dancer" in message
    status, out, _ = motionbook(*command, "--condition", "group=dancer")
    assert (status, json.loads(out)["conditions"]) == (0, {"group": "dancer"})
