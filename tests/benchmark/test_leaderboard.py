from dataclasses import replace

import pytest

from motionbook.benchmark.results import Result
from motionbook.benchmark.scoring import Decision
from motionbook.plots.leaderboard import Board, show_board, winners


def result(method, right, seed=0, **changes):
    """The first `right` of 40 recordings are right. Class a has 30 of them, and b has 10."""
    labels = "a" * 30 + "b" * 10
    decisions = [Decision(str(k), label, "", 1 + (k >= right)) for k, label in enumerate(labels)]
    made = Result(
        name=f"{method}_seed{seed}",
        dataset="bachata",
        method=method,
        protocol="leave-one-out",
        profile="quick",
        seed=seed,
        settings={},
        conditions={},
        shuffle=False,
        kind="real video",
        parameters={},
        classes=["a", "b"],
        decisions=decisions,
        unusable={},
        remarks={},
        seconds={"features": 150, "classifier": 30},
        fingerprint="of other code",
        provenance={"command": f"evaluate <{method}> --seed {seed}"},
    )
    return replace(made, **changes)


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        (
            {"lds": 20, "rhythm": 26},
            "`rhythm` wins, and its lead over `lds` passes the paired test (p = 0.031).",
        ),
        (
            {"lds": 20, "rhythm": 26, "dt-sum": 19},
            "but its lead over `lds` does not pass the paired test (p = 0.062).",
        ),
        (
            {"lds": 20, "rhythm": 20, "dt-sum": 20},
            "`lds`, `rhythm` and `dt-sum` tie for first place.",
        ),
        ({"lds": 20, "xclip": 39}, "(p < 0.001); the best with no trained network is `lds`."),
        (
            {"lds": 9, "rhythm": 8, "single-frame": 30},
            "the control `single-frame` scores higher still.",
        ),
        ({"lds": 9, "single-frame": 3}, "not yet two methods to compare."),
    ],
)
def test_the_verdict(scores, verdict):
    board = Board.of([result(*each) for each in scores.items()], "bachata")
    assert board.verdict().endswith(verdict)


def test_a_row_has_all_that_is_needed_to_read_it_and_rerun_it():
    tuned = result("rhythm", 40, settings={"window": 50})
    board = Board.of([result("lds", 30), result("lds", 30, seed=1), tuned], "bachata")
    assert list(board.ranked) == ["lds"]
    both = Board.of([result("lds", 30), result("rhythm", 39)], "bachata")
    assert winners({"b": both}).to_numpy().tolist() == [["b", "rhythm", "98% STALE", "yes"]]
    page = board.html("bachata", {"lds": "Too <short>."})
    assert "<td><b>75%</b> (60–86%)</td><td>50%</td><td>3 min</td>" in page
    for text in ("largest class 75%", "60 of 80", "STALE", "&lt;lds&gt; --seed 1", "&lt;short&gt;"):
        assert text in page


def test_a_set_with_no_results_says_so(monkeypatch):
    said = []
    monkeypatch.setattr("motionbook.plots.leaderboard.say", said.append)
    show_board(Board.of([], "jhmdb"), "jhmdb")
    assert said == ["*jhmdb: nothing has been scored yet.*"]
    assert winners({"jhmdb": Board.of([], "jhmdb")}).empty
