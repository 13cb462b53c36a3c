"""nbval runs the solutions. These tests show that the checks can fail, and no solution leaks."""

import ast
import inspect

import matplotlib
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from motionbook.runner.assignments import ASSIGNMENTS, students_copy
from motionbook.runner.downloads import for_jupyter, plain_markdown

NAMES = [path.stem for path in sorted(ASSIGNMENTS.glob("*.ipynb"))]


def source_of(name):
    return nbformat.read(ASSIGNMENTS / f"{name}.ipynb", as_version=4)


def code(notebook, *tags):
    """The code cells with any of these tags, in order. Experiments have none, and are slow."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return [cell for cell in cells if set(tags) & set(cell.metadata.get("tags", []))]


def run(cell, names):
    exec(cell.source, names)


@pytest.fixture(autouse=True)
def _own_style():
    with matplotlib.rc_context():
        yield


@pytest.mark.parametrize("name", NAMES)
def test_an_untouched_copy_fails_each_of_its_checks(name):
    copy, names = students_copy(source_of(name)), {}
    checks = code(copy, "check")
    assert len(checks) == len(code(copy, "starter")) >= 2
    for cell in code(copy, "setup", "starter", "solution", "check"):
        if cell in checks:
            with pytest.raises(NotImplementedError):
                run(cell, names)
        else:
            run(cell, names)


@pytest.mark.parametrize("name", NAMES)
def test_each_check_fails_while_its_own_part_is_undone(name):
    """Even when all the parts before it are right."""
    source, names = source_of(name), {}
    for cell in code(source, "setup"):
        run(cell, names)
    parts = zip(*(code(source, tag) for tag in ("starter", "solution", "check")), strict=True)
    for starter, solution, check in parts:
        run(starter, names)
        defined = ast.parse(starter.source).body[-1].name
        signature = inspect.signature(names[defined])
        with pytest.raises(NotImplementedError):
            run(check, names)
        run(solution, names)
        assert inspect.signature(names[defined]) == signature
        run(check, names)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "message"),
    [
        ("1-flow", "return across, down", "return down, across", "Which axis is x"),
        ("1-flow", "first.astype(float), second.astype(float)", "first, second", "uint8"),
        ("1-flow", 'mode="edge"', 'mode="wrap"', "left edge has reached"),
        ("1-flow", "alpha**2", "alpha", "algebra"),
        ("2-evaluation", "[1] % count", "[1] % 2", "must be numbered"),
        ("2-evaluation", "folds != fold", "folds >= 0", "found itself"),
        ("2-evaluation", "np.unique(labels)])", "np.unique(answers)])", "no true class"),
        ("2-evaluation", "[2.5, 97.5]", "[5, 95]", "95% interval"),
        ("3-words", "descriptors[:, None] - codebook", "codebook - descriptors[:, None]", "arrows"),
        ("3-words", "np.sign(sums) * ", "", "lost its sign"),
        ("3-words", "np.concatenate(recordings)", "recordings[0]", "taught it nothing"),
        ("4-time-warping", "performance, axis=2)", "performance, axis=2) ** 2", "squares"),
        ("4-time-warping", "[np.inf, np.inf]", "totals[row - 1, -2:]", "wrap round"),
        ("4-time-warping", "columns[::-1]", "columns", "upside down"),
        ("5-background", "k**2 * variance", "(k * variance) ** 2", "standard deviation"),
        ("5-background", "rate * ~masks[-1]", "rate + 0 * masks[-1]", "stands still"),
        ("5-background", "np.radians(degrees)", "np.radians(9 * degrees)", "grey coat"),
        ("6-homography", "lifted[:, :2] / lifted[:, 2:]", "lifted[:, :2]", "3 H"),
        ("6-homography", "zip(sources, targets)", "zip(targets, sources)", "backwards"),
        ("6-homography", "np.linalg.inv(H)", "H", "opposite way"),
        ("7-walkers", "np.log2", "np.log", "Which logarithm"),
        ("7-walkers", "return 1 + ", "return ", "counted from 1"),
        ("7-walkers", "<= thresholds", "< thresholds", "at the threshold"),
        ("8-project", " + 1e-9", "", "no motion"),
        ("8-project", "RidgeClassifier(alpha=10)", "StandardScaler()", "must be a classifier"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_check_names_a_common_mistake(name, right, wrong, message):
    source, names = source_of(name), {}
    for cell in code(source, "solution"):
        cell.source = cell.source.replace(right, wrong)
    with pytest.raises(AssertionError, match=message):
        for cell in code(source, "setup", "solution", "check"):
            run(cell, names)


def test_a_copy_keeps_no_output_of_the_lecturers_run():
    printed = new_code_cell("print(answer)", outputs=[new_output("stream", text="42")])
    source = new_notebook(cells=[new_code_cell("answer = 42", metadata={"tags": ["solution"]})])
    source.cells.append(printed)
    [cell] = students_copy(source).cells
    assert (cell.source, cell.outputs) == ("print(answer)", [])
    assert len(source.cells) == 2


def test_handing_out_gives_no_solution_and_replaces_no_work(tmp_path, motionbook):
    folder = tmp_path / "week 1" / "Άσκηση"
    assert motionbook("assignments", folder)[0] == 0
    assert sorted(path.stem for path in folder.iterdir()) == NAMES
    for name in NAMES:
        copy = nbformat.read(folder / f"{name}.ipynb", as_version=4)
        nbformat.validate(copy)
        text = "\n".join(cell.source for cell in copy.cells)
        assert "}`" not in text
        for cell in source_of(name).cells:
            if "solution" in cell.metadata.get("tags", []):
                assert cell.source.splitlines()[-1] not in text

    work, lost = (folder / f"{name}.ipynb" for name in NAMES[:2])
    work.write_text("my work")
    lost.unlink()
    status, out, err = motionbook("assignments", folder)
    assert (status, out.splitlines(), work.read_text()) == (0, [str(lost)], "my work")
    assert f"{work} is there already" in err


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{cite:t}`farneback2003` fits", "Farnebäck (2003) fits"),
        ("{cite}`decock2002,candes2011`", "(De Cock and De Moor, 2002; Candès et al., 2011)"),
        ("{func}`~motionbook.flow.optical_flow`", "`optical_flow`"),
        ("{term}`seeds <seed>` and a {term}`fold`", "seeds and a fold"),
        ("$$\nx\n$$ (b)\n\nSee {eq}`b`.", "$$\nx\n\\tag{2}$$\n\nSee (2)."),
        ("````{exercise}\n:label: a-1\nWhy {eq}`a`?\n````", "**Exercise.**\n\nWhy (1)?"),
        ("```{solution-start} a-1\n:class: dropdown\n```\nSo.", "**Solution.**\n\n\nSo."),
        ("```{solution-end}\n```", ""),
        ("[Flow](../a/flow.ipynb#x), [it](https://a.org/b.md)", "*Flow*, [it](https://a.org/b.md)"),
        ("```python\nx = {1}\n```", "```python\nx = {1}\n```"),
    ],
)
def test_a_download_is_plain_markdown(myst, plain):
    assert plain_markdown(myst, ["a", "b"]) == plain


def test_a_download_keeps_captions_and_cleans_computed_prose():
    said = new_output("display_data", {"text/markdown": "a {term}`fold`"})
    figure = {"mystnb": {"figure": {"caption": "A curve."}}}
    cells = [new_code_cell("plot()", outputs=[said], metadata=figure)]
    cells.append(new_markdown_cell("```{solution-end}\n```"))
    plotted, caption = for_jupyter(new_notebook(cells=cells)).cells
    assert (plotted.outputs[0].data["text/markdown"], caption.source) == ("a fold", "A curve.")
