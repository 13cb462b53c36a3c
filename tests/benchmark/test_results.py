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
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.statistics import above_chance
from motionbook.errors import InputError
from motionbook.plots.headlines import REAL, headline_tables, quoted
from motionbook.plots.leaderboard import Board
from motionbook.support.storage import PROJECT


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


def test_what_the_readme_and_the_first_page_quote_is_not_stale():
    stale = [key for key, result in quoted(recorded_results()).items() if result.stale]
    assert not stale, "measure these again, with `motionbook run --grid full --only SET --record`"


@pytest.mark.parametrize("contest", REAL, ids=lambda contest: contest.dataset)
def test_the_first_page_recommends_what_wins(contest):
    board = Board.of(recorded_results(), contest.dataset, contest.protocol)
    assert next(name for name in board.rivals if name != "xclip") == contest.ours
    assert (board.rivals[0] == "xclip") == (contest.dataset == "jhmdb")
    assert contest.ours == "walker" or not board.ranked["xclip"].stale


def test_the_readme_repeats_the_first_page():
    lines = (PROJECT / "README.md").read_text("utf-8").splitlines()
    stated = [line.strip("| ").split(" | ") for line in lines if re.search(r"\d% \(\d", line)]
    assert stated == [
        row for each in headline_tables(recorded_results()) for row in each.values.tolist()
    ]


def test_a_record_is_not_stale_for_another_version_of_a_dependency(result, monkeypatch):
    monkeypatch.setattr(
        "motionbook.support.fingerprint.dependencies", lambda *others: {"numpy": "99"}
    )
    monkeypatch.setattr("motionbook.support.fingerprint._installed", lambda: ["numpy-99.dist-info"])
    assert not Result.of(result.record()).stale


def test_the_balanced_rate_is_the_mean_of_the_classes(result):
    ranks = [("a", 1), ("a", 1), ("a", 1), ("b", 2)]
    decisions = [Decision(str(k), label, "a", rank) for k, (label, rank) in enumerate(ranks)]
    uneven = replace(result, decisions=decisions, groups=2)
    assert (uneven.accuracy, uneven.balanced_accuracy) == (0.75, 0.5)
    assert "balanced 50%; largest class 75%; 2 groups kept apart" in str(uneven)
