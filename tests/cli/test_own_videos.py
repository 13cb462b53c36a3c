import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import motionbook as mb
from encoding import encode, swinging
from motionbook.plots.page import plain, show_table
from motionbook.video.read import open_video

DANCE = [
    "dt-sum",
    "dt-concat",
    "streaklines",
    "lds",
    "lds-dt",
    "idt-fisher",
    "rhythm",
    "rhythm-audio",
]
STILL = [next(swinging("down"))] * 40


@pytest.fixture
def model(swings, tmp_path):
    mb.train(swings, "dt-sum").save(tmp_path / "swings.model")
    return tmp_path / "swings.model"


@pytest.fixture
def bad_files(tmp_path):
    """Each file, with the cause that it should be refused for."""
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video " * 99)
    whole = encode(tmp_path / "cut.mkv", swinging("down", 8, seconds=3)).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    encode(tmp_path / "short.mp4", swinging("down", seconds=0.3))
    encode(tmp_path / "still.mp4", STILL)
    causes = {"empty.mp4": "empty", "text.mp4": "not a video", "cut.mkv": "cut off"}
    causes |= {"short.mp4": "too short", "still.mp4": "nothing moves"}
    return {tmp_path / name: cause for name, cause in causes.items()}


@pytest.mark.parametrize("method", DANCE)
def test_a_saved_model_labels_a_new_clip_and_shows_what_it_saw(
    method, swings, tmp_path, motionbook
):
    model, clip = tmp_path / "m.model", encode(tmp_path / "new.mp4", swinging("across", 6))
    assert motionbook("train", swings, "--method", method, "-o", model)[0] == 0
    status, out, _ = motionbook("predict", model, clip, "--json", "--show", tmp_path / "seen")
    [answer] = json.loads(out)
    assert status == 0
    assert answer["ranking"] == mb.train(swings, method).predict(clip).record()["ranking"]
    if not method.startswith("lds"):  # the two swings have the same dynamics
        assert answer["label"] == "Συρτός"
    assert len(list(open_video(answer["shown"]))) > 15


def test_a_model_gives_the_same_scores_in_another_process(model, swings, cache):
    command = [sys.executable, "-m", "motionbook", "predict", model, swings / "up down", "--json"]
    answers = json.loads(subprocess.check_output(command))
    assert answers == [each.record() for each in mb.load(model).predict_all(swings / "up down")]
    assert [Path(answer["path"]).stem for answer in answers] == ["take 1", "take 9", "take 10"]


def test_a_larger_faster_turned_copy_gets_the_same_label(model, tmp_path):
    frames = (np.rot90(frame, -1) for frame in swinging("down", 7, fps=60, size=(960, 640)))
    copy = encode(tmp_path / "phone.mov", frames, fps=60, rotation=90)
    original = encode(tmp_path / "original.mp4", swinging("down", 7))
    first, second = (answer.ranking[0] for answer in mb.load(model).predict_all([copy, original]))
    assert first.label == second.label == "up down"
    assert first.score == pytest.approx(second.score, abs=0.3)


def test_format_1_still_opens_and_says_that_it_has_no_threshold(tmp_path):
    stored = mb.load(Path(__file__).parents[1] / "stored" / "model-format-1.zip")
    clips = [encode(tmp_path / f"{kind}.mp4", swinging(kind, 6)) for kind in ("across", "down")]
    assert [answer.label for answer in stored.predict_all(clips)] == ["across", "down"]
    assert "has no threshold" in stored.predict(clips[0]).remark


def test_a_model_with_a_pickle_or_a_newer_format_is_refused(model, swings, motionbook):
    newer, cut = shutil.copy(model, model.with_name("newer")), model.with_name("cut")
    cut.write_bytes(model.read_bytes()[:500])
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("model.json", '{"format": 99}')
    with zipfile.ZipFile(model, "a") as archive, archive.open("extra_.npy", "w") as file:
        np.save(file, np.array([{}], object))
    for path, cause in ((model, "damaged"), (cut, "damaged"), (newer, "newer motionbook")):
        status, _, err = motionbook("predict", path, swings)
        assert (status, cause in err) == (1, True)


def test_training_never_writes_over_a_video(swings, motionbook):
    video = swings / "up down" / "take 1.MOV"
    before = video.read_bytes()
    assert motionbook("train", swings, "--method", "lds", "-o", video)[0] == 1
    assert video.read_bytes() == before


@pytest.mark.parametrize("method", ["dt-sum", "streaklines", "lds"])
def test_bad_files_get_a_line_each_and_lose_no_work(method, swings, bad_files, motionbook):
    model, good = swings.parent / "m.model", swings / "up down" / "take 1.MOV"
    mb.train(swings, method).save(model)
    status, out, err = motionbook("predict", model, *bad_files, good, "--json")
    assert status == 1
    assert [answer["label"] for answer in json.loads(out)] == [None] * 5 + ["up down"]
    assert len([line for line in err.splitlines() if "no threshold" not in line]) == 5
    for line, (path, cause) in zip(err.splitlines(), bad_files.items()):
        assert line.startswith(f"{path}: ")
        assert cause in line


def test_a_bad_file_counts_against_a_score_and_blocks_a_model(swings, motionbook):
    (swings / "up down" / "take 2.mp4").touch()
    status, out, err = motionbook("evaluate", swings, "--method", "dt-sum", "--json")
    assert (status, json.loads(out)["correct"], json.loads(out)["total"]) == (1, 6, 7)
    assert "take 2.mp4: the file is empty" in err
    command = ("train", swings, "--method", "dt-sum", "-o", swings.parent / "m.model")
    assert motionbook(*command)[0] == 1
    assert not (swings.parent / "m.model").exists()
    assert motionbook(*command, "--skip-unusable")[0] == 0


def test_a_copy_or_a_tiny_class_is_refused_before_any_work(swings, cache, motionbook):
    copy = shutil.copy(swings / "up down" / "take 1.MOV", swings / "up down" / "copy.mov")
    status, _, err = motionbook("evaluate", swings, "--method", "dt-sum")
    assert status == 1
    assert "up down/copy.mov and up down/take 1.MOV are the same video" in err
    Path(copy).unlink()
    encode(swings / "alone" / "1.mp4", STILL)
    assert "class 'alone' is too small" in motionbook("evaluate", swings, "--method", "dt-sum")[2]
    assert not cache.exists()


def test_extract_writes_both_formats_or_nothing(swings, bad_files, tmp_path, motionbook):
    out = tmp_path / "out"
    for name in ("a.npy", "a.txt"):
        assert motionbook("extract", swings / "up down" / "take 1.MOV", "-o", out / name)[0] == 0
    rows = np.load(out / "a.npy")
    assert rows.shape[1] == 436
    assert rows[:, 9] == pytest.approx((rows[:, 0] - 7.5) / 40)
    assert np.loadtxt(out / "a.txt") == pytest.approx(rows, abs=1e-5)
    for path, cause in bad_files.items():
        status, _, err = motionbook("extract", path, "-o", out / "a.npy")
        assert (status, len(err.splitlines())) == (1, 1)
        assert str(path) in err
        assert cause in err
    assert sorted(file.name for file in out.iterdir()) == ["a.npy", "a.txt"]
    assert np.array_equal(np.load(out / "a.npy"), rows)


def test_labels_stay_text_in_pages(monkeypatch):
    shown = []
    monkeypatch.setattr("motionbook.plots.page.display", shown.append)
    show_table([{"<i>": "<b>R&B</b>"}], caption="<u>")
    assert "&lt;b&gt;R&amp;B" in shown[0].data
    assert not any(tag in shown[0].data for tag in ("<b>", "<i>", "<u>"))
    assert not set("<*$[`_") & set(plain("<b>*a* $x$ [l](u) `c` _e_"))


@pytest.mark.parametrize("method", DANCE[:5])
def test_real_actions_are_recognised(method, real_data, motionbook):
    real_data("weizmann4")
    profile = "quick" if method in ("lds", "lds-dt") else "smoke"
    _, out, _ = motionbook(
        "evaluate", "weizmann4", "--method", method, "--profile", profile, "--json"
    )
    result = json.loads(out)
    assert (result["total"], result["chance"]) == (36, 0.25)
    assert result["accuracy"] >= (0.9 if method.startswith("dt") else 0.85)
