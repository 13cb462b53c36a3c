"""Install the package as users do, and run it from another folder with no real data."""

import csv
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest

from leaks import secrets_in
from motionbook.support.storage import PROJECT

PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.mark.parametrize(("source", "only"), [("wheel", "*"), ("git", "dt-sum")])
def test_an_installed_copy_runs_its_own_notebooks(source, only, tmp_path):
    package = f"git+{PROJECT.as_uri()}"
    if source == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT], check=True)
        [package] = tmp_path.glob("*.whl")
    subprocess.run(
        [*PIP, "install", "--no-deps", "--target", tmp_path / "site", package], check=True
    )
    env = os.environ | {
        "PYTHONPATH": str(tmp_path / "site"),
        "MOTIONBOOK_DATA": str(tmp_path / "no"),
    }
    env |= {"MOTIONBOOK_RESULTS": "", "MOTIONBOOK_JOBS": ""}
    command = [tmp_path / "site/bin/motionbook", "run", "--profile", "smoke", "--only", only]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Leaving out weizmann4" in done.stderr
    # Only an installed copy writes to the current folder; the checkout writes to itself.
    rows = list(
        csv.DictReader(
            (tmp_path / "_build/results/results.csv").read_text("utf-8-sig").splitlines()
        )
    )
    assert ("circle-dances", "dt-sum") in {(row["dataset"], row["method"]) for row in rows}


def test_a_wheel_hands_out_copies_and_holds_no_solution(tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT], check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(tmp_path / "site")
    bundle = tmp_path / "site/motionbook/bundle"
    assert secrets_in(tmp_path.glob("site/**/*.*")) == []
    assert {path.relative_to(bundle) for path in bundle.glob("notebooks/**/*.ipynb")} == {
        path.relative_to(PROJECT)
        for path in PROJECT.glob("notebooks/**/*.ipynb")
        if ".ipynb_checkpoints" not in path.parts
    }

    def assignments(*words, library=tmp_path / "site"):
        command = [sys.executable, "-m", "motionbook", "assignments", *words]
        env = os.environ | {"PYTHONPATH": str(library)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    def work_in(file):  # an install cell names a commit, where there is one
        return [cell for cell in nbformat.read(file, as_version=4).cells if cell.id != "install"]

    assignments("installed")
    assignments("cloned", library=PROJECT / "lib")
    installed, cloned = (
        {file.name: work_in(file) for file in (tmp_path / name).iterdir()}
        for name in ("installed", "cloned")
    )
    assert installed == cloned != {}
    refused = assignments("course", "--course")
    assert (refused.returncode, (tmp_path / "course").exists()) == (1, False)
    assert "clone the repository" in refused.stderr
