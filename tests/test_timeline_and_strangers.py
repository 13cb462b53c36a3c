import csv
import json
import shutil
from itertools import chain, product

import numpy as np
import pytest
from sklearn.svm import SVC

import motionbook as mb
from encoding import encode, swinging, texture
from motionbook.dance.segments import best_path, runs
from motionbook.errors import InputError
from motionbook.models.rejection import Threshold, distance_ratio
from motionbook.models.timeline import Segment

STILL = [next(swinging("down"))] * 150


def seconds_right(ours, true):
    pairs = ((a, b) for a in ours for b in true if a.label == b.label)
    return sum(max(min(a.end, b.end) - max(a.start, b.start), 0) for a, b in pairs)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_path_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    gains, penalty = rng.normal(size=(6, 3)), rng.uniform(0, 2)

    def total(path):
        return gains[range(6), path].sum() - penalty * np.count_nonzero(np.diff(path))

    assert tuple(best_path(gains, penalty)) == max(product(range(3), repeat=6), key=total)


def test_runs_and_their_overlap():
    assert runs(np.array([2, 2, 0, 2])) == [(0, 2, 2), (2, 3, 0), (3, 4, 2)]
    ours, true = [Segment(0, 4, "a"), Segment(4, 9, None)], [Segment(0, 3, "a"), Segment(3, 9, "b")]
    assert seconds_right(ours, true) == 3


def test_the_distance_ratio():
    assert distance_ratio(np.array([[6.0, 1, 2], [3, 3, 3]])).tolist() == [0.25, 1]


@pytest.mark.parametrize("held_out", [9, 19, 99])
def test_nine_in_ten_pass_a_threshold(held_out):
    rng = np.random.default_rng(held_out)
    thresholds = (Threshold.fit(rng.exponential(size=(held_out, 1))) for _ in range(300))
    passed = [each.margin(rng.exponential(size=(50, 1))) >= 0 for each in thresholds]
    assert np.mean(passed) == pytest.approx(0.9, abs=0.02)
    assert Threshold.fit(np.zeros((8, 1))) is None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Ten clips of each swing, and a film of 8 s across, 6 s of stillness and 8.4 s down."""
    folder = tmp_path_factory.mktemp("films")
    for kind, seed in product(("across", "down"), range(10)):
        encode(folder / "swings" / kind / f"{seed}.mp4", swinging(kind, seed, seconds=4))
    parts = swinging("across", 20, seconds=8), STILL, swinging("down", 21, seconds=8.4)
    encode(folder / "film.mp4", chain(*parts))
    return folder


@pytest.mark.parametrize("method", ["dt-sum", "rhythm", "rhythm-audio", "dancer"])
def test_a_timeline_follows_the_film(method, folder):
    segments = (
        mb.train(folder / "swings", method).predict(folder / "film.mp4", timeline=True).segments
    )
    truth = [Segment(0, 8, "across"), Segment(8, 14, None), Segment(14, 22.4, "down")]
    assert [segment.start for segment in segments] == [0, *(s.end for s in segments[:-1])]
    assert segments[-1].end == 22.4
    assert seconds_right(segments, truth) > 18


@pytest.mark.parametrize(
    "method",
    [
        "streaklines",
        "lds",
        "lds-dt",
        "single-frame",
        mb.method(lambda frames: frames.std(axis=0).mean(0), SVC()),
    ],
    ids=["streaklines", "lds", "lds-dt", "single-frame", "own"],
)
def test_every_dance_method_has_a_timeline(method, swings, folder):
    segments = mb.train(swings, method).predict(folder / "film.mp4", timeline=True).segments
    assert seconds_right(segments, [Segment(8, 14, None)]) >= 4
    assert {segment.label for segment in segments} - {None}


def test_a_timeline_is_written_as_json_a_table_and_subtitles(folder, tmp_path, motionbook):
    mb.train(folder / "swings", "dt-sum").save(tmp_path / "m.model")
    command = ("predict", tmp_path / "m.model", folder / "film.mp4", "--timeline")
    status, out, _ = motionbook(*command, "--json", "-o", tmp_path / "film.csv")
    [answer] = json.loads(out)
    rows = list(csv.DictReader((tmp_path / "film.csv").read_text("utf-8-sig").splitlines()))
    assert status == 0
    assert [(float(row["start"]), row["label"] or None) for row in rows] == [
        (segment["start"], segment["label"]) for segment in answer["segments"]
    ]
    motionbook(*command, "-o", tmp_path / "film.vtt")
    assert (tmp_path / "film.vtt").read_text().count(" --> ") == len(rows) >= 3
    assert "one film" in motionbook(*command[:-1], "-o", tmp_path / "other.vtt")[2]


def test_a_film_that_was_read_is_not_decoded_again(folder, swings, cache, monkeypatch):
    first, second = (mb.train(folder / "swings", "dt-sum", seed=seed) for seed in (0, 1))
    answer = first.predict(folder / "film.mp4", timeline=True)
    monkeypatch.setattr("motionbook.models.pieces.conform", None)
    assert first.predict(folder / "film.mp4", timeline=True) == answer
    assert second.predict(folder / "film.mp4", timeline=True).ranking != answer.ranking


def test_a_gait_model_has_no_timeline(folder):
    with pytest.raises(InputError, match="needs a dance method"):
        mb.train("shadow-walks", "body-gei").predict(folder / "film.mp4", timeline=True)


@pytest.mark.parametrize("method", ["dt-sum", "rhythm"])
def test_a_stranger_is_unknown_and_that_is_no_error(method, folder, tmp_path, motionbook):
    _, _, err = motionbook("train", folder / "swings", "--method", method, "-o", tmp_path / "m")
    assert "On held-out folds it names 100% (20/20" in err
    assert "largest class gets 50%" in err and "The control single-frame" in err
    flicker = (np.dstack([texture(64, 96, seed)] * 3) for seed in range(100))
    clips = encode(tmp_path / "flicker.mp4", flicker), folder / "swings/down/3.mp4"
    status, out, _ = motionbook("predict", tmp_path / "m", *clips, "--json")
    stranger, known = json.loads(out)
    assert (status, stranger["label"], stranger["unknown"]) == (0, None, True)
    assert len(stranger["ranking"]) == 2
    assert (known["label"], known["unknown"]) == ("down", False)


def test_train_says_when_it_is_near_chance_or_has_too_little(swings, tmp_path, motionbook):
    _, _, err = motionbook("train", swings, "--method", "single-frame", "-o", tmp_path / "m")
    assert "near chance" in err
    assert "too little data to set a threshold" in err
    assert "no threshold" in mb.load(tmp_path / "m").predict(swings / "up down/take 1.MOV").remark


def test_real_strangers_are_turned_away(real_data, tmp_path):
    people = sorted(path for path in real_data("casia-a").iterdir() if path.is_dir())[:12]
    for person, walk in product(people[:8], (1, 2, 3)):
        shutil.copytree(person / f"00_{walk}", tmp_path / person.name / str(walk))
    answers = mb.train(tmp_path, "body-gei").predict_all([person / "00_4" for person in people])
    assert sum(answer.label == person.name for answer, person in zip(answers[:8], people)) >= 6
    assert sum(answer.unknown for answer in answers[8:]) >= 2


def test_recordings_that_are_scored_together_answer_as_they_do_alone(swings):
    model = mb.train(swings, "rhythm", profile="smoke", jobs=1)
    together = model.predict_all([swings], jobs=1)
    for answer in together:
        alone = model.predict(answer.path)
        assert (answer.label, answer.remark) == (alone.label, alone.remark)
        assert dict(answer.ranking) == pytest.approx(dict(alone.ranking), abs=1e-5)
    first, gone = model.predict_all([together[0].path, swings / "gone.mp4"], jobs=1)
    assert first.ranking and not first.error and "no such file" in gone.error
