import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.evaluate import evaluate
from motionbook.benchmark.records import read_record
from motionbook.benchmark.results import (
    Result,
    fresh_results,
    load_results,
    pool,
    recorded_results,
    save_result,
    select,
)
from motionbook.benchmark.statistics import above_chance
from motionbook.errors import InputError
from motionbook.storage import PROJECT


@pytest.fixture
def result():
    return evaluate(Configuration("circle-dances", "single-frame", profile="smoke"))


def test_a_result_survives_its_file(result, tmp_path):
    save_result(result, tmp_path)
    assert fresh_results(tmp_path) == [result]
    assert not result.stale
    assert replace(result, fingerprint="other code").stale


def test_format_1_still_opens():
    result = Result.of(read_record(Path(__file__).parents[1] / "stored" / "result-format-1.json"))
    assert (result.method, result.total, result.decisions[0].label) == (
        "single-frame",
        12,
        "berache",
    )


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer motionbook"):
        read_record(tmp_path / "a.json")


def test_a_fresh_result_replaces_a_record_unless_it_is_stale(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_RESULTS", str(tmp_path))
    record = select(recorded_results(), method="single-frame", dataset="circle-dances")[0]
    current = Configuration("circle-dances", "single-frame", "", "quick", record.seed).fingerprint()
    for fingerprint, source in ((current, "fresh"), ("other code", "recorded")):
        save_result(replace(record, fingerprint=fingerprint))
        assert [r.source for r in load_results() if r.name == record.name] == [source]


def test_more_seeds_narrow_an_interval_only_if_they_bring_new_recordings(result):
    again = replace(result, seed=1, name=result.name.replace("seed0", "seed1"))
    assert len(pool([result, again]).by_recording()) == 24
    real = pool([replace(r, kind="real video") for r in (result, again)])
    assert (real.total, real.interval) == (24, result.interval)
    with pytest.raises(ValueError, match="one configuration"):
        pool([result, replace(result, name="another")])


@pytest.mark.parametrize(
    "control", [{"method": "single-frame"}, {"method": "dt-sum", "shuffle": True}]
)
def test_the_recorded_controls_are_at_chance(control):
    pooled = pool(select(recorded_results(), dataset="circle-dances", **control))
    assert pooled.total == 117
    assert above_chance(pooled.accuracy, pooled.total, pooled.chance) > 0.01


def test_the_readme_repeats_the_records():
    rows = re.findall(
        r"`([\w-]+)`: .*?\| (\d+% \(\S+\))", (PROJECT / "README.md").read_text("utf-8")
    )
    assert len(rows) == 5
    where = {"dataset": ["circle-dances", "shadow-walks"], "protocol": ["three-fold", "cross-view"]}
    for method, stated in rows:
        pooled = pool(select(recorded_results(), method=method, **where))
        assert stated == f"{pooled.accuracy:.0%} ({pooled.correct}/{pooled.total})"
