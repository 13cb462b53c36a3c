"""The table behind a chapter's verdict."""

from dataclasses import replace

import pytest

from motionbook.benchmark.results import Result, select
from motionbook.plots.contest import contest


@pytest.fixture(scope="module")
def records():
    return Result.recorded()


def with_ranks(result, method, rank):
    decisions = [decision._replace(rank=rank) for decision in result.decisions]
    return replace(result, method=method, decisions=decisions)


def test_no_gap_passes_on_three_groups_and_a_clear_one_does_on_many(records):
    sets = ["bachata", "jhmdb"]
    runs = select(records, dataset=sets, method="dt-sum")
    made = [with_ranks(r, name, rank) for r in runs for name, rank in (("lds", 1), ("rhythm", 2))]
    table = contest(made, "lds", "rhythm", [*sets, "weizmann4"])
    assert table.outcome.to_dict() == {"bachata": "too few groups to tell", "jhmdb": "ahead"}
    assert table.points.tolist() == [100, 100]
    assert contest(made, "rhythm", "lds", ["jhmdb"]).outcome.tolist() == ["behind"]


def test_a_row_has_the_sets_own_protocol_and_the_seeds_that_both_ran(records):
    grounds = ["street-dances", ("street-dances", {"protocol": "three-fold"}), "mocap-dances"]
    table = contest(records, "dancer", "dt-sum", grounds)
    assert [result.protocol for result in table.ours[:2]] == ["new-choreography", "three-fold"]
    assert [result.total for result in table.ours] == [result.total for result in table.theirs]
