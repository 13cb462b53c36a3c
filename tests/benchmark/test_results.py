import json
import subprocess
from dataclasses import replace

import pytest

from motionbook.benchmark.canaries import REVISIONS, of_run
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.evaluate import evaluate
from motionbook.benchmark.measurements import Study
from motionbook.benchmark.records import commit_of, read_record
from motionbook.benchmark.results import (
    Result,
    load_results,
    pool,
    select,
)
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.statistics import above_chance
from motionbook.errors import InputError


@pytest.fixture
def result():
    return evaluate(Configuration("circle-dances", "single-frame", profile="smoke"))


def test_a_result_survives_its_file(result, tmp_path):
    result.save(tmp_path)
    assert Result.fresh(tmp_path) == [result]
    assert not result.stale
    assert replace(result, fingerprint="other code").stale


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer motionbook"):
        read_record(tmp_path / "a.json")


def test_a_fresh_result_replaces_a_record_unless_it_is_stale(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_RESULTS", str(tmp_path))
    record = select(Result.recorded(), method="single-frame", dataset="circle-dances")[0]
    current = Configuration("circle-dances", "single-frame", "", "quick", record.seed).fingerprint()
    for fingerprint, source in ((current, "fresh"), ("other code", "recorded")):
        replace(record, fingerprint=fingerprint).save()
        assert [r.source for r in load_results() if r.name == record.name] == [source]


def test_more_seeds_narrow_an_interval_only_if_they_bring_new_recordings(result):
    again = replace(result, seed=1, name=result.name.replace("seed0", "seed1"))
    assert len(pool([result, again]).by_recording()) == 24
    real = pool([replace(r, kind="real video") for r in (result, again)])
    assert (real.total, real.interval) == (24, result.interval)
    with pytest.raises(ValueError, match="one configuration"):
        pool([result, replace(result, name="another")])


@pytest.mark.parametrize(
    ("dataset", "control", "tests"),
    [
        ("circle-dances", {"method": "single-frame"}, 117),
        ("circle-dances", {"method": "dt-sum", "shuffle": True}, 117),
        ("shadow-walks", {"method": "background-only", "protocol": "mixed"}, 216),
        ("shadow-walks", {"method": "background-only", "protocol": "cross-session"}, 216),
    ],
)
def test_the_recorded_controls_are_at_chance(dataset, control, tests):
    pooled = pool(select(Result.recorded(), dataset=dataset, **control))
    assert pooled.total == tests
    assert above_chance(pooled.accuracy, pooled.total, pooled.chance) > 0.01


def test_every_record_holds_and_names_its_commit():
    results = Result.recorded()
    cure = "measure these again, with `motionbook run --grid full --only NAME --record`"
    assert [result.name for result in results if result.stale] == [], cure
    assert all(result.provenance["commit"] for result in results)


@pytest.mark.parametrize(("edited", "dirty"), [("data/results/a.json", False), ("lib/a.py", True)])
def test_recording_one_run_does_not_make_the_next_dirty(tmp_path, edited, dirty):
    (tmp_path / edited).parent.mkdir(parents=True)
    (tmp_path / edited).write_text("old")
    who = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "first"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / edited).write_text("newer")
    commit, _, mark = commit_of(tmp_path).partition("-")
    assert len(commit) >= 7 and (mark == "dirty") == dirty


def test_a_study_refuses_a_misspelt_canary():
    assert "search" in Study("mine", canaries=["search"]).fingerprint("quick")
    with pytest.raises(InputError, match="no known canary: serch"):
        Study("mine", canaries=["search", "serch"])


def test_every_choice_that_a_record_makes_has_a_canary():
    for result in Result.recorded():
        choices = {k: v for k, v in result.settings.items() if isinstance(v, str | bool)}
        wanted = of_run(replace(result, settings=choices), result.method)
        assert {name for name in wanted if " at " not in name} <= REVISIONS.keys()


@pytest.mark.parametrize(
    ("canary", "rests_on_it"),
    [
        ("method lds", lambda r: r.method == "lds"),
        ("method dancer mirror=False", lambda r: r.settings.get("mirror") is False),
        ("set casia-a", lambda r: r.dataset == "casia-a"),
        ("set jhmdb at paper", lambda r: (r.dataset, r.profile) == ("jhmdb", "paper")),
        ("set shadow-walks camera_motion=4", lambda r: r.conditions.get("camera_motion") == 4),
        ("protocol cross-view", lambda r: r.protocol == "cross-view"),
    ],
)
def test_a_canary_that_is_accepted_turns_stale_just_what_rests_on_it(
    canary, rests_on_it, monkeypatch
):
    monkeypatch.setitem(REVISIONS, canary, REVISIONS[canary] + 1)
    results = Result.recorded()
    assert [r.name for r in results if r.stale] == [r.name for r in results if rests_on_it(r)] != []


def test_a_changed_default_turns_a_record_stale_and_a_new_setting_does_not(result):
    assert replace(result, parameters=result.parameters | {"cost": 3.0}).stale
    assert not replace(result, parameters={"side": result.parameters["side"]}).stale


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
