import csv
import json
import re
import shutil

import cv2
import pytest

from encoding import encode, swinging
from motionbook.models.answers import subtitles
from motionbook.models.recogniser import Answer
from motionbook.models.timeline import Segment
from motionbook.plots import seen
from motionbook.video.read import open_video


def test_methods_lists_them_all_or_one_ones_settings(motionbook):
    assert "rhythm (dance; not from the papers)" in motionbook("methods")[1]
    out = motionbook("methods", "dt-sum", "--profile", "paper")[1]
    assert "words = 4000" in out
    assert "rhythm" not in out
    assert "no method is called 'dt'" in motionbook("methods", "dt")[2]


def test_compare_scores_each_and_tests_the_pairs(swings, motionbook):
    methods = ("--method", "dt-sum", "--method", "single-frame")
    status, out, _ = motionbook("compare", swings, *methods)
    assert (status, out.count("no groups"), out.count("could be luck")) == (0, 2, 1)
    printed = json.loads(motionbook("compare", swings, *methods, "--json")[1])
    assert [result["method"] for result in printed["results"]] == ["dt-sum", "single-frame"]
    assert printed["tests"][0]["higher"] == "dt-sum"
    assert "two or more" in motionbook("compare", swings, *methods[:2])[2]


def test_a_report_says_what_was_changed_and_shuffled(swings, tmp_path, motionbook):
    options = ["--method", "dt-sum", "--set", "words=7", "--shuffle"]
    motionbook("evaluate", swings, *options, "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<td>dt-sum, words=7, shuffled</td>" in page and "--set words=7 --shuffle" in page


def test_a_report_shows_each_mistake_beside_both_classes(swings, tmp_path, motionbook):
    rows = [
        (f"{folder}/take {number}.MOV", label, f"<u>day {number}")
        for folder, label in (("up down", "<b>R&B"), ("Συρτός", "$x$"))
        for number in (1, 9, 10)
    ]
    encode(swings / "up down" / "mislabelled.mp4", swinging("across", 7))
    (swings / "up down" / "empty.mp4").touch()
    rows += [(f"up down/{name}.mp4", "<b>R&B", "<u>day 1") for name in ("mislabelled", "empty")]
    with (swings / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("path", "label", "group"), *rows])
    _, out, _ = motionbook(
        "evaluate", swings, "--method", "dt-sum", "--report", tmp_path / "r.html"
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "balanced" in out and "3 groups kept apart" in out
    assert re.search(r"mislabelled.mp4 is &lt;b&gt;R&amp;B, and was taken for \$x\$", page)
    assert re.search(r"most like it: Συρτός/take \d+.MOV is \$x\$", page)
    assert re.search(r"its true class: up down/take (9|10).MOV", page)  # day 1 is its own group
    assert page.count("<video") == 3 * page.count("was taken for")
    assert "carried most" in page and "Scores: $x$" in page
    assert "got no answer: the file is empty" in page
    assert not re.search(r"<b>|<u>|https?:", page)


@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", "{videos}", "--method", "dt-sum", "--report", "{out}/notes.html"),
        ("predict", "{model}", "{videos}", "-o", "{out}/notes.csv"),
        (
            "predict",
            "{model}",
            "{videos}/up down/take 1.MOV",
            "--timeline",
            "-o",
            "{out}/notes.vtt",
        ),
        ("run", "--only", "single-frame", "--out", "{out}"),
    ],
)
def test_no_command_replaces_a_file_that_is_not_its_own(command, swings, tmp_path, motionbook):
    places = {"videos": swings, "out": tmp_path / "out", "model": tmp_path / "m.model"}
    motionbook("train", swings, "--method", "single-frame", "-o", places["model"])
    places["out"].mkdir()
    for name in ("notes.html", "notes.csv", "notes.vtt", "results.csv"):
        (places["out"] / name).write_text("path,label\nmine")
    status, _, err = motionbook(*(word.format(**places) for word in command))
    assert (status, "is left alone" in err) == (1, True)
    assert {file.read_text() for file in places["out"].glob("[nr]*.*")} == {"path,label\nmine"}


def test_inspect_draws_a_clip_or_a_refusal_and_that_is_never_data(
    swings, tmp_path, motionbook, monkeypatch
):
    monkeypatch.setattr(seen, "SHOWN_FRAMES", 20)
    still = encode(tmp_path / "still.mp4", [next(swinging("down"))] * 40)
    (tmp_path / "empty.mp4").touch()
    clips = swings / "up down" / "take 1.MOV", still, tmp_path / "empty.mp4"
    status, out, err = motionbook("inspect", *clips, "--method", "dt-sum", "-o", swings / "seen")
    _, verdicts, files = zip(*(line.split("\t") for line in out.splitlines()))
    assert (status, verdicts) == (1, ("usable", "refused", "refused"))
    assert "only its first 20 frames" in err and "nothing moves" in err
    assert len(list(open_video(files[0]))) == 20
    assert len(cv2.imread(files[1])) > seen.HEIGHT > len(cv2.imread(files[2]))
    assert (
        json.loads(motionbook("evaluate", swings, "--method", "dt-sum", "--json")[1])["total"] == 6
    )


def test_answers_are_written_as_a_table_of_text(swings, tmp_path, motionbook):
    shutil.move(swings / "up down", swings / "=1+1")
    motionbook("train", swings, "--method", "dt-sum", "-o", tmp_path / "m.model")
    clips = swings / "=1+1" / "take 1.MOV", tmp_path / "gone.mp4"
    for _ in range(2):  # its own file it may replace
        motionbook("predict", tmp_path / "m.model", *clips, "-o", tmp_path / "a.csv")
    good, bad = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (good["label"], good["unknown"], good["second"]) == ("'=1+1", "False", "Συρτός")
    assert (bad["label"], bad["error"]) == ("", "no such file or directory")


def test_subtitles_keep_labels_as_text():
    segments = [Segment(0, 3599.9996, "a --> <b>\n\nc"), Segment(3599.9996, 3661.5, None)]
    assert subtitles(Answer("film", segments=segments)).split("\n\n")[1:] == [
        "00:00:00.000 --> 01:00:00.000\na --&gt; &lt;b&gt; c",
        "01:00:00.000 --> 01:01:01.500\n(none of these)\n",
    ]


@pytest.mark.parametrize("jobs", ["0", "auto"])
def test_a_wrong_number_of_jobs_gets_one_line(jobs, swings, motionbook, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_JOBS", jobs)
    status, _, err = motionbook("evaluate", swings, "--method", "dt-sum")
    assert (status, len(err.splitlines()), "MOTIONBOOK_JOBS" in err) == (1, 1, True)
