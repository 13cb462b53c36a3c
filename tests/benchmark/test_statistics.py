from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import motionbook as mb
from motionbook.benchmark.results import Result, select
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.statistics import Rate, above_chance, holm, paired_test, wilson_interval


@pytest.mark.parametrize("right", [0, 5, 13])
def test_the_interval_is_wilsons(right):
    theirs = stats.binomtest(right, 13).proportion_ci(method="wilson")
    assert wilson_interval(right / 13, 13) == pytest.approx((theirs.low, theirs.high))


def test_tests_of_significance():
    assert paired_test([1, 1, 1, 1, 0], [0, 0, 0, 1, 0]) == 0.25
    assert paired_test([1, 0], [1, 0]) == 1
    assert above_chance(1.0, 3, 0.5) == pytest.approx(0.125)
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def outcomes(rng, groups, rate, agreement, decisions=1):
    """Whether each decision is right. Those of one group have the correlation `agreement`."""
    weight = 1 / agreement - 1
    chances = rng.beta(rate * weight, (1 - rate) * weight, groups.max() + 1)
    return rng.random((decisions, len(groups))) < chances[groups]


@pytest.mark.parametrize("count", [6, 12, 30])
@pytest.mark.parametrize(("rate", "agreement"), [(0.5, 0.1), (0.7, 0.4), (0.95, 0.6), (0.6, 0.99)])
def test_an_interval_covers_the_truth_and_is_not_far_too_wide(count, rate, agreement):
    rng, found = np.random.default_rng(count), []
    for _ in range(400):
        groups = np.repeat(np.arange(count), rng.integers(2, 20, count))
        found.append(Rate.of(outcomes(rng, groups, rate, agreement)[0], groups, len(groups)))
    low, high = np.transpose([each.interval for each in found])
    assert np.mean((low <= rate) & (rate <= high)) >= 0.9
    needed = 2 * 1.96 * np.std([each.value for each in found])
    assert np.mean(high - low) < (1.5 if rate < 0.9 else 2) * needed


@pytest.mark.parametrize(("count", "size"), [(6, 10), (12, 4), (30, 4), (60, 1)])
@pytest.mark.parametrize("decisions", [1, 2])
def test_equal_methods_are_seldom_called_different_and_unequal_ones_often(count, size, decisions):
    rng, groups = np.random.default_rng(count), np.repeat(np.arange(count), size)

    def share_called_different(rate, runs):
        pairs = (
            (outcomes(rng, groups, rate, 0.3)[0], outcomes(rng, groups, 0.8, 0.3, decisions))
            for _ in range(runs)
        )
        return np.mean([paired_test(a, b.mean(axis=0), groups) < 0.05 for a, b in pairs])

    assert share_called_different(0.8, 600) <= 0.06
    assert share_called_different(0.15, 50) > 0.5


@pytest.mark.parametrize("seed", range(5))
def test_the_paired_test_counts_every_way_to_flip_the_groups(seed):
    rng = np.random.default_rng(seed)
    first, second, groups = rng.integers(0, 2, 27), rng.integers(0, 4, 27) / 3, np.arange(27) % 9
    sums = np.bincount(groups, first - second)
    theirs = stats.permutation_test([sums], np.sum, permutation_type="samples", vectorized=False)
    assert paired_test(first, second, groups) == pytest.approx(theirs.pvalue)


def test_three_groups_that_happen_to_agree_are_not_taken_for_independent_recordings():
    low, high = Rate.of(np.arange(90) % 2, np.arange(90) // 30, 90).interval
    assert low < 0.3 and high > 0.7


def test_with_no_groups_the_unit_is_the_recording_however_many_decisions_it_has():
    right, recordings = [1, 1, 1, 0, 0, 0, 1, 1], [0, 0, 1, 1, 2, 2, 3, 3]
    assert Rate.of(right, recordings, 4).interval == wilson_interval(5 / 8, 4)


@pytest.fixture(scope="module")
def records():
    return Result.recorded()


def test_a_comparison_gives_each_result_its_own_rate(records):
    pair = select(records, dataset="jhmdb", method=["dancer", "dt-sum"])
    [row] = mb.compare(*pair).to_dict("records")
    assert [row["higher rate"], row["lower rate"]] == [result.accuracy for result in pair]
    assert row["groups"] < row["recordings"] < pair[0].total


def test_a_result_says_what_its_unit_is(records):
    [street] = select(records, dataset="street-dances", method="dancer", protocol="three-fold")
    assert "the unit is the group, of which 28" in str(street)
    low, high = wilson_interval(street.accuracy, street.total)
    assert street.interval[0] < low - 0.03 and street.interval[1] > high + 0.03
    [walks] = select(records, dataset="casia-a", method="walker")
    assert "the unit is the recording, not the person" in str(walks)


def test_the_published_measure_is_the_mean_over_folds_of_the_classes_mean(records):
    rows = [("a", 1, 0), ("a", 1, 0), ("b", 2, 0), ("a", 1, 1), ("b", 1, 1), ("b", 1, 1)]
    made = [Decision(str(k), label, "", rank, fold=f) for k, (label, rank, f) in enumerate(rows)]
    result = replace(records[0], decisions=made)
    assert result.mean_class_rate == 0.75
    assert result.where(lambda decision: decision.fold == 1).accuracy == 1
