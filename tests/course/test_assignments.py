"""The checks and hidden tests can fail, a right answer passes them, and no solution leaks."""

import ast
import re
import textwrap
from functools import cache

import matplotlib
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from attempts import FAULTS, RIGHT
from leaks import secrets_in
from motionbook.runner import assignments
from motionbook.runner.assignments import ASSIGNMENTS, for_nbgrader, sources
from motionbook.runner.solutions import students_copy, tags

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NAMES = [path.stem for path in sources()]


@cache
def source_of(name):
    return nbformat.read(ASSIGNMENTS / f"{name}.ipynb", as_version=4)


def code(notebook, tag):
    return [cell for cell in notebook.cells if cell.cell_type == "code" and tag in tags(cell)]


#: Each function that students write, and its assignment.
HOME = {cell.id: name for name in NAMES for cell in code(source_of(name), "solution")}
SOLUTIONS = {cell.id: cell.source for name in NAMES for cell in code(source_of(name), "solution")}


@pytest.fixture(autouse=True)
def _own_style():
    with matplotlib.rc_context():
        yield


def defined(name, attempt=""):
    """The names after an assignment's setup and solutions, and then an attempt, have run."""
    names = {}
    for cell in [*code(source_of(name), "setup"), *code(source_of(name), "solution")]:
        exec(cell.source, names)
    exec(attempt, names)
    return names


def cell_named(function, kind):
    [cell] = [
        c for c in for_nbgrader(source_of(HOME[function])).cells if c.id == f"{function}-{kind}"
    ]
    return cell


def hidden_marks_lost(function, names):
    cell = cell_named(function, "hidden")
    exec(cell.source.replace("\nhidden_marks(", "\nmarks = hidden_marks("), names)
    return cell.metadata.nbgrader.points - names["marks"]


def with_fault(function, fault):
    solution = SOLUTIONS[function]
    if isinstance(fault, str):
        return solution.partition("\n")[0] + "\n" + textwrap.indent(fault, "    ")
    assert fault[0] in solution
    return solution.replace(*fault)


@pytest.mark.parametrize("function", HOME)
@pytest.mark.parametrize("attempt", ["", RIGHT], ids=["ours", "another"])
def test_a_right_answer_gets_every_mark(function, attempt):
    """No other check has run, so each must stand alone."""
    nodes = [n for n in ast.parse(attempt).body if HOME.get(n.name) in (HOME[function], None)]
    assert not attempt or function in [node.name for node in nodes]
    names = defined(HOME[function], "\n".join(map(ast.unparse, nodes)))
    exec(cell_named(function, "check").source, names)
    assert hidden_marks_lost(function, names) == 0


@pytest.mark.parametrize("function", HOME)
def test_an_untouched_function_gets_no_mark(function):
    [starter] = [c for c in students_copy(source_of(HOME[function])).cells if c.id == function]
    names = defined(HOME[function], starter.source)
    with pytest.raises(NotImplementedError):
        exec(cell_named(function, "check").source, names)
    assert hidden_marks_lost(function, names) == 3


@pytest.mark.parametrize("function", HOME)
def test_each_faulty_answer_loses_hidden_marks(function):
    assert len(FAULTS[function]) >= 4
    lost = {
        fault: hidden_marks_lost(function, defined(HOME[function], with_fault(function, change)))
        for fault, change in FAULTS[function].items()
    }
    assert all(lost.values()), lost


def test_a_nearly_right_answer_keeps_part_of_its_marks(capsys):
    names = defined("1-flow", with_fault("derivatives", FAULTS["derivatives"]["no cast"]))
    assert hidden_marks_lost("derivatives", names) == 1
    assert "0 of 1: frames of uint8 (wrong result)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "fault", "message"),
    [
        ("derivatives", "axes swapped", "Which axis is x"),
        ("derivatives", "no cast", "uint8"),
        ("derivatives", "edges left at zero", "at the edges"),
        ("neighbour_mean", "wraps", "left edge has reached"),
        ("neighbour_mean", "mirrors", "not mirrored"),
        ("horn_schunck", "alpha not squared", "algebra"),
        ("deal_folds", "from one", "must be numbered"),
        ("held_out_answers", "trains on all", "found itself"),
        ("held_out_answers", "labels cut short", "cut short|Euclidean"),
        ("balanced_rate", "plain rate", "plain rate"),
        ("bootstrap_interval", "90%", "95% interval"),
        ("bootstrap_interval", "draws rows", "What is being drawn"),
        ("residual_sums", "arrows reversed", "arrows"),
        ("residual_sums", "city blocks", "Euclidean"),
        ("residual_sums", "integer sums", "integers"),
        ("tame", "no sign", "lost its sign"),
        ("tame", "matrix norm", "not as a matrix"),
        ("tame", "norm of each column", "nor one by one"),
        ("Vlad", "first recording", "taught it nothing"),
        ("pair_costs", "squares", "squares"),
        ("cheapest_totals", "wraps", "wrap round"),
        ("cheapest_path", "upside down", "upside down"),
        ("surprising", "variance for deviation", "standard deviation"),
        ("running_masks", "all pixels learn", "stands still"),
        ("looks_like_shadow", "wrong angle", "grey coat"),
        ("move", "no division", "3 H"),
        ("fit_homography", "backwards", "backwards"),
        ("warp", "not inverted", "opposite way"),
        ("entropy_image", "nats", "Which logarithm"),
        ("ranks", "from zero", "counted from 1"),
        ("ranks", "a list", "NumPy array"),
        ("ranks", "first walk", "nearest walk"),
        ("ranks", "probe i is person i", "own name"),
        ("ranks", "argsort for rank", "argsort"),
        ("mistakes", "strict accept", "at the threshold"),
        ("describe", "divides by zero", "no motion"),
        ("classifier", "no classifier", "must be a classifier"),
    ],
)
def test_a_check_names_a_common_mistake(function, fault, message):
    names = defined(HOME[function], with_fault(function, FAULTS[function][fault]))
    with pytest.raises(AssertionError, match=message):
        exec(cell_named(function, "check").source, names)


def test_a_copy_keeps_no_solution_however_it_was_marked_and_no_output():
    cells = [
        new_code_cell("answer = 42", metadata={"tags": ["solution"]}),
        new_code_cell("def f():\n    ### BEGIN SOLUTION\n    return 42"),
        new_markdown_cell("42", metadata={"tags": ["solution"]}),
        new_code_cell("assert answer == 42", metadata={"tags": ["hidden"]}),
        new_code_cell("print(answer)", outputs=[new_output("stream", text="42")]),
    ]
    source = new_notebook(cells=cells)
    copy = students_copy(source)
    assert "42" not in str([(cell.source, cell.get("outputs")) for cell in copy.cells])
    assert copy.cells[1].source == "def f():\n    raise NotImplementedError"
    assert (len(copy.cells), source.cells[0].source) == (4, "answer = 42")


def test_handing_out_gives_no_solution_and_replaces_no_work(tmp_path, motionbook):
    folder = tmp_path / "week 1" / "Άσκηση"
    assert motionbook("assignments", folder)[0] == 0
    assert sorted(path.stem for path in folder.iterdir()) == NAMES
    for name in NAMES:
        copy = nbformat.read(folder / f"{name}.ipynb", as_version=4)
        nbformat.validate(copy)
        text = "\n".join(cell.source for cell in copy.cells)
        assert not re.search("}`|SOLUTION|def test_", text)
        assert secrets_in([ASSIGNMENTS / f"{name}.ipynb"])
    assert secrets_in(folder.iterdir()) == []

    work, lost = (folder / f"{name}.ipynb" for name in NAMES[:2])
    work.write_text("my work")
    lost.unlink()
    status, out, err = motionbook("assignments", folder)
    assert (status, out.splitlines(), work.read_text()) == (0, [str(lost)], "my work")
    assert f"{work} is there already" in err


@pytest.mark.parametrize(
    "words", ["1-flow 3-words", "3 1", "Flow --only 3-words.ipynb", "1 1-flow words"]
)
def test_only_picks_assignments(tmp_path, motionbook, words):
    assert motionbook("assignments", tmp_path, "--only", *words.split())[0] == 0
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["1-flow", "3-words"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--only 1 9", "no assignment '9'; there are 1-flow, "),
        ("--course --only flwo", "no assignment 'flwo'"),
        ("1-flow", "write --only 1-flow"),
        ("--repository example", "an address like"),
    ],
)
def test_a_wrong_word_gets_one_line_and_writes_nothing(tmp_path, motionbook, words, cause):
    status, _, err = motionbook("assignments", tmp_path / "work", *words.split())
    assert (status, err.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert cause in err


def test_a_copy_installs_the_package_and_links_to_the_published_book(tmp_path, motionbook):
    motionbook("assignments", tmp_path, "--only", "1", "--repository", "https://github.com/a/b.git")
    title, install, *_ = nbformat.read(tmp_path / "1-flow.ipynb", as_version=4).cells
    assert "(https://a.github.io/b/notebooks/foundations/optical-flow.html)" in title.source
    assert 'repository = "https://github.com/a/b"' in install.source


def test_a_copy_inside_the_checkout_links_to_its_chapters(tmp_path, monkeypatch):
    (tmp_path / "notebooks/assignments").mkdir(parents=True)
    nbformat.write(source_of("1-flow"), tmp_path / "notebooks/assignments/1-flow.ipynb")
    monkeypatch.setattr(assignments, "PROJECT", tmp_path)
    monkeypatch.setattr(assignments, "ASSIGNMENTS", tmp_path / "notebooks/assignments")
    [copy] = assignments.hand_out(tmp_path / "my-work")
    assert "(../notebooks/foundations/optical-flow.ipynb)" in copy.read_text("utf-8")
