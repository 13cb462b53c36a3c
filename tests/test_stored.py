"""What released versions wrote still opens, and answers as it did. Never make these files again."""

import json
from pathlib import Path

import pytest

import motionbook as mb
from motionbook.benchmark.records import read_record
from motionbook.benchmark.results import Result
from motionbook.methods.registry import METHODS

STORED = Path(__file__).parent / "stored"
ANSWERS = json.loads((STORED / "format-2" / "answers.json").read_bytes())


def stored_model(name):
    own = None if name in METHODS else f"{STORED / 'own_method.py'}:{name}"
    return mb.load(STORED / "format-2" / f"{name}.zip", own)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_of_format_2_keeps_its_answers(name):
    model = stored_model(name)
    assert not model.stale
    for clip, expected in ANSWERS[name].items():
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
