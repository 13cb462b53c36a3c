"""A small class, from submission to exported grades, by nbgrader's own commands."""

import csv
import html
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from leaks import secrets_in
from motionbook.runner.assignments import ASSIGNMENTS, hand_out, sources, write_course

pytest.importorskip("nbgrader")

NAME, FILE = "1-flow", "1-flow.ipynb"
SOURCE = nbformat.read(ASSIGNMENTS / FILE, as_version=4)
SOLUTIONS = {c.id: c.source for c in SOURCE.cells if "### BEGIN SOLUTION" in c.source}
HANG = """while True:
        try:
            __import__("time").sleep(1)
        except KeyboardInterrupt:
            pass"""
#: What each student does first in the last function, and their marks, of 4 for each function.
CLASS = {
    "right": ("np.log(0); print(first)", 12),
    "no_bytes": ("assert first.dtype != np.uint8", 11),
    "hangs": (HANG, 8),
    "crashes": ("__import__('os')._exit(1)", 8),
    "exits": ("exit()", 8),
}


def nbgrader(course, *words):
    """As in an activated environment: nbgrader looks for alembic on the PATH."""
    scripts = sysconfig.get_path("scripts")
    activated = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(command, cwd=course, env=activated, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def answered(file, first_step=""):
    notebook = nbformat.read(file, as_version=4)
    for cell in notebook.cells:
        if cell.id in SOLUTIONS:
            step = first_step if cell.id == "horn_schunck" else ""
            cell.source = SOLUTIONS[cell.id].replace("### BEGIN SOLUTION", step)
    return notebook


def meddled(file):
    """No work done, but one check copied, the others emptied or skipped, and tests deleted."""
    notebook = nbformat.read(file, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if cell.id != "derivatives-hidden"]
    for cell in notebook.cells:
        if cell.id.endswith(("-check", "-hidden")):
            cell.source, cell.metadata.tags = "", ["skip-execution", "experiment"]
            metadata = cell.metadata
    notebook.cells.insert(0, new_code_cell("3", metadata=metadata))
    return notebook


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("term") / "my course"
    write_course(folder, [NAME])
    with (folder / "nbgrader_config.py").open("a") as config:  # the test does not wait long
        config.write("c.Execute.timeout_func = lambda x: 8 if 'blank disc is' in x.source else 99")
    nbgrader(folder, "generate_assignment", NAME)
    released = folder / "release" / NAME / FILE
    [from_the_book] = hand_out(folder.parent / "copies", [NAME])
    work = {student: answered(released, step) for student, (step, _) in CLASS.items()}
    work |= {"own_copy": answered(from_the_book), "meddles": meddled(released)}
    inbox = folder / "downloaded" / NAME / "archive"
    inbox.mkdir(parents=True)
    for student, notebook in work.items():
        nbformat.write(notebook, inbox / f"{student}_{FILE}")
    for command in ("zip_collect", "autograde", "generate_feedback"):
        nbgrader(folder, command, NAME)
    nbgrader(folder, "export")
    return folder


def test_a_class_is_marked_whatever_its_code_does(course):
    rows = list(csv.DictReader((course / "grades.csv").read_text("utf-8").splitlines()))
    expected = {student: marks for student, (_, marks) in CLASS.items()}
    expected |= {"own_copy": 12, "meddles": 0}
    assert {row["student_id"]: float(row["score"]) for row in rows} == expected
    assert {float(row["max_score"]) for row in rows} == {18}  # with the written answers


def test_feedback_says_where_marks_went_and_shows_no_test(course):
    def feedback(student):
        return course / "feedback" / student / NAME / f"{NAME}.html"

    for student, said in {
        "no_bytes": "0 of 1: frames of uint8",
        "hangs": "Your code ran for over",
        "crashes": "Your code crashed Python",
    }.items():
        assert said in html.unescape(feedback(student).read_text("utf-8"))
    assert secrets_in([course / "autograded/meddles" / NAME / FILE])
    assert secrets_in([feedback("meddles"), course / "release" / NAME / FILE]) == []
    own_work = secrets_in([course / "submitted/right" / NAME / FILE])
    assert set(secrets_in(course.glob("feedback/**/*.html"))) <= set(own_work)


def test_nbgrader_releases_what_the_book_hands_out(tmp_path):
    write_course(tmp_path)
    nbgrader(tmp_path, "generate_assignment", "*")
    hand_out(tmp_path / "copies")
    for source in sources():
        released, copy = (
            [cell.source for cell in nbformat.read(folder / source.name, as_version=4).cells]
            for folder in (tmp_path / "release" / source.stem, tmp_path / "copies")
        )
        assert [text for text in released if not text.startswith("# Hidden tests")] == copy
