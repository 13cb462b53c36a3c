"""Results as a table, and what the leaderboard, the first page and the README make of it."""

import re
from dataclasses import replace

import matplotlib.pyplot as plt
import nbformat
import pytest

import motionbook as mb
from motionbook import plots
from motionbook.benchmark.results import Result
from motionbook.benchmark.scoring import Decision
from motionbook.benchmark.table import tabulate
from motionbook.errors import InputError
from motionbook.support.storage import PROJECT


def result(method, right, seed=0, file="", **settings):
    """The first `right` of 40 recordings are right. Class a has 30 of them, and b has 10."""
    labels = "a" * 30 + "b" * 10
    answers = [label if k < right else "" for k, label in enumerate(labels)]
    return Result(
        name=f"{file.replace('/', '-')}{method}_seed{seed}{'_'.join(map(str, settings.values()))}",
        dataset="bachata",
        method=method,
        protocol="leave-one-out",
        profile="quick",
        seed=seed,
        settings=settings,
        conditions={},
        shuffle=False,
        kind="real video",
        parameters={"size": 8} | settings,
        classes=["a", "b"],
        decisions=[
            Decision(str(k), *pair, int(k < right)) for k, pair in enumerate(zip(labels, answers))
        ],
        unusable={},
        remarks={},
        seconds={"features": 150, "classifier": 30},
        fingerprint={},
        provenance={"command": f"evaluate --method {file}{method} --seed {seed}"},
    )


def definitions(page):
    """What a page's cells tagged `definitions` define, with the records as the only results."""
    names = {"profile": "quick"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Result, "fresh", list)
        for cell in nbformat.read(PROJECT / "notebooks" / f"{page}.ipynb", 4).cells:
            if "definitions" in cell.metadata.get("tags", []):
                exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def first_page():
    return definitions("start/introduction")


def leaderboard(results):
    page = definitions("results/leaderboard")
    page["results"] = results
    return page


def test_a_folder_of_results_is_a_table_of_numbers(tmp_path):
    for each in (result("a.py:m", 30), result("a.py:m", 20, size=2, low=0.5), result("b.py:m", 8)):
        each.save(tmp_path / "results")
    table = mb.results(tmp_path).sort_values("accuracy")
    assert table.accuracy.tolist() == [0.2, 0.5, 0.75]
    assert table["size"].tolist() == [8, 2, 8] and table["settings.low"].max() == 0.5
    assert table.changes.tolist() == ["", "size=2 low=0.5", ""]
    best = table.iloc[-1]
    assert (best.balanced_accuracy, best.largest_share, best.cpu_seconds) == (0.5, 0.75, 180)
    assert [best.low, best.high] == pytest.approx([0.598, 0.858], abs=0.001) and not best.stale
    (tmp_path / "none").mkdir()
    assert mb.results(tmp_path / "none").accuracy.empty
    with pytest.raises(InputError, match="no folder"):
        mb.results(tmp_path / "typo")


def test_the_figures_take_rows_and_pool_their_seeds():
    table = tabulate(
        [result("m", 10), result("m", 30, seed=1), result("m", 36, size=2), result("n", 4, use="$")]
    )
    _, (rates, sweep, kinds, cost, confusion) = plt.subplots(5)
    plots.plot_rates(table, ax=rates)
    assert [tick.get_text() for tick in rates.get_yticklabels()] == ["m, size=2", "m", r"n, use=\$"]
    assert rates.lines[0].get_xdata().tolist() == [0.9, 0.5, 0.1]
    plots.plot_sweep(table, "size", ax=sweep)
    assert sweep.lines[0].get_xydata().tolist() == [[2, 0.9], [8, 0.5]]
    plots.plot_sweep(table, "use", ax=kinds)
    assert [tick.get_text() for tick in kinds.get_xticklabels()] == [r"\$"]
    plots.plot_cost(table, ax=cost)
    assert cost.lines[0].get_xydata().tolist() == [[180, 0.5]]
    plots.plot_confusion(table.query("changes == ''"), confusion)
    assert [text.get_text() for text in confusion.texts] == ["40", "20", "20"]
    with pytest.raises(InputError, match="one configuration"):
        plots.plot_confusion(table)
    with pytest.raises(InputError, match="no results"):
        plots.plot_rates(table.query("accuracy > 1"))
    plt.close()


def test_the_module_called_report_does_not_hide_the_function():
    from motionbook.plots.report import write_report

    assert callable(plots.report) and callable(write_report)


def test_methods_in_files_of_one_name_are_kept_apart():
    twins = [result("idea.py:m", 9, file=f"/home/{each}/v/") for each in ("old", "new")]
    assert list(plots.pooled_by(twins)) == ["old/v/idea.py:m", "new/v/idea.py:m"]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        (
            {"lds": 20, "a.py:m": 26},
            "a.py:m wins. Its lead over lds passes the paired test (p = 0.031)",
        ),
        ({"lds": 20, "rhythm": 26, "dt-sum": 19}, "lead over lds could be luck (p = 0.062)"),
        ({"lds": 20, "rhythm": 20, "dt-sum": 19}, "lds, rhythm tie for first place"),
        ({"lds": 20, "xclip": 30, "dancer+xclip": 39}, "best with no trained network is lds."),
        ({"lds": 9, "rhythm": 8, "single-frame": 9}, "The control single-frame scores as high"),
        ({"lds": 9, "rhythm": 8, "single-frame": 7}, "control single-frame could be luck"),
        ({"lds": 9, "single-frame": 3}, "not yet two methods to compare"),
    ],
)
def test_the_verdict(scores, verdict):
    page = leaderboard(tabulate(result(*each) for each in scores.items()))
    assert verdict in page["verdict"](page["board"]("bachata"))


def test_the_summary_has_the_interval_the_cost_and_the_controls_warning():
    runs = [result("xclip", 30), result("lds", 9), result("single-frame", 31)]
    runs = [replace(each, parameters={}) for each in [*runs, result("lds", 40, size=2)]]
    runs[0].fingerprint = "of other code"
    page = leaderboard(tabulate(runs))
    [row] = page["summary"]({name: page["board"](name) for name in ("bachata", "jhmdb")})
    assert list(row.values()) == [
        *("bachata", "xclip † STALE", "75% (60–86%)", "yes"),
        *("78%. The control single-frame scores as high or higher", "75%", "3 min"),
    ]


def test_the_first_page_recommends_what_wins(first_page):
    page = leaderboard(first_page["everything"])
    for dataset, protocol, (ours, baseline, _) in first_page["REAL"].values():
        indoors = dataset == "kth-people"
        ranked = page["board"](
            dataset, tested=lambda d, only=indoors: not only or "_d4" in d.recording
        )
        assert set(ranked.protocol) == {protocol} and not ranked.stale.any()
        assert ranked.query("not control and not network").method.iloc[0] == ours
        pair = [first_page["score"](dataset, protocol, method) for method in (ours, baseline)]
        assert mb.compare(*pair).significant.item() == (dataset == "jhmdb")
        two = ranked.method[ranked.method.isin([ours, "xclip"])]
        assert (two.iloc[0] == "xclip") == (dataset == "jhmdb")


def test_the_readme_repeats_the_first_page(first_page, request):
    """With --accept, this rewrites the README's two tables of results."""

    def markdown(_):
        table = next(tables)
        rows = [[name[0].upper() + name[1:] for name in table], *table.to_numpy()]
        head, *body = (f"| {' | '.join(row)} |\n" for row in rows)
        return "".join([head, "|---" * table.shape[1] + "|\n", *body])

    readme, tables = PROJECT / "README.md", iter([first_page["real"], first_page["generated"]])
    text, count = re.subn(r"\| Task \|.*\n(\|.*\n)+", markdown, readme.read_text("utf-8"))
    if request.config.getoption("accept"):
        readme.write_text(text, "utf-8")
    assert count == 2 and "STALE" not in text
    assert readme.read_text("utf-8") == text, "run this test with --accept"
