"""What released versions wrote still opens, and answers as it did. Never make these files again."""

import json
from pathlib import Path

import av
import numpy as np
import pytest

import motionbook as mb
from encoding import encode
from motionbook.benchmark.records import read_record
from motionbook.benchmark.results import Result
from motionbook.methods.registry import METHODS
from motionbook.video.read import open_video

STORED = Path(__file__).parent / "stored"
# What 0.2.0 answered. Each FFmpeg scales frames a little differently, so each has its own file.
ANSWERS = STORED / "format-2" / f"answers-pyav-{av.__version__.split('.')[0]}.json"


def stored_model(name):
    own = None if name in METHODS else f"{STORED / 'own_method.py'}:{name}"
    return mb.load(STORED / "format-2" / f"{name}.zip", own)


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("format-2/*.zip")))
def test_a_model_of_format_2_keeps_its_answers(name):
    model = stored_model(name)
    assert not model.stale
    if not ANSWERS.exists():
        pytest.skip(f"0.2.0 was never asked under PyAV {av.__version__}")
    for clip, expected in json.loads(ANSWERS.read_bytes())[name].items():
        answer = model.predict(STORED / "format-2" / clip)
        assert answer.label == expected["label"]
        assert dict(answer.ranking) == pytest.approx(expected["scores"], abs=0.01)
        if "segments" in expected:
            by_time = model.predict(STORED / "format-2" / clip, timeline=True)
            assert [list(segment) for segment in by_time.segments] == expected["segments"]


@pytest.mark.parametrize("file", ["result-format-1.json", "result-format-1-with-scores.json"])
def test_a_result_of_format_1_opens_whole(file):
    written, result = (
        json.loads((STORED / file).read_bytes()),
        Result.of(read_record(STORED / file)),
    )
    assert [list(decision[:4]) for decision in result.decisions] == written["decisions"]
    assert (result.accuracy, result.parameters) == (written["accuracy"], written["parameters"])
    assert result.interval == pytest.approx(written["interval"])
    assert result.stale == (written["provenance"]["versions"]["motionbook"] == "0.1.0")
    if "scores" in written:
        assert list(result.decisions["scores"]) == written["scores"]
        assert list(result.decisions["nearest"]) == written["nearest"]


def faded_copy(folder, clip):
    frames = np.array(list(open_video(STORED / "format-2" / clip)))
    gains = np.minimum(np.arange(1, len(frames) + 1) / 25, 1)[:, None, None, None]
    return encode(folder / "faded.mkv", np.uint8(frames * gains), "ffv1", "bgr0")


@pytest.mark.parametrize(
    ("name", "clip", "scores"),
    [
        (
            "single-frame",
            "dance-1.mp4",
            {"pajduska": -0.1633, "hasaposerviko": -0.399, "berache": -0.4377},
        ),
        ("rhythm", "dance-1.mp4", {"berache": 0.5961, "hasaposerviko": 0.1527, "pajduska": 0.1366}),
        (
            "linear",
            "dance-1.mp4",
            {"berache": 0.5168, "pajduska": 0.4176, "hasaposerviko": -0.9344},
        ),
        ("background-only", "gait-1.mp4", {"person02": -0.6035, "person01": -0.8679}),
    ],
)
def test_a_model_of_format_2_sees_edited_footage_as_it_did(name, clip, scores, tmp_path):
    ranking = stored_model(name).predict(faded_copy(tmp_path, clip)).ranking
    assert dict(ranking) == pytest.approx(scores, abs=0.002)
