"""What a fresh clone needs on someone else's machine."""

import os
import shutil
import subprocess
import sys

import pytest

from motionbook.support.storage import PROJECT

needs_make = pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """``make(version, *arguments)`` runs our Makefile where python3 claims that version."""
    for name in ("Makefile", "pyproject.toml", "requirements.txt"):
        shutil.copy(PROJECT / name, tmp_path)

    def run(version, *arguments):
        claim = f"import sys; sys.version_info = {version}"
        script(tmp_path / "bin/python3", f'exec "{sys.executable}" -c "{claim}; $2"')
        env = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
        command = ["make", "test", *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@needs_make
@pytest.mark.parametrize(
    ("arguments", "cause"), [([], "python3 is 3.10"), (["PYTHON=pyhton"], "pyhton is missing")]
)
def test_too_old_a_python_gets_one_line(make, tmp_path, arguments, cause):
    done = make((3, 10), *arguments)
    [line] = (done.stdout + done.stderr).splitlines()
    assert done.returncode != 0
    assert f"needs Python 3.11 or later, and {cause}" in line
    assert not (tmp_path / ".venv").exists()


@needs_make
@pytest.mark.parametrize(
    ("pip", "arguments", "remade"),
    [
        ('echo "pip from $PWD/.venv/lib (python 3.12)"', [], False),
        ('echo "pip from $PWD/.venv/lib (python 3.13)"', ["PYTHON=python3"], False),
        ('echo "pip from $PWD/.venv/lib (python 3.12)"', ["PYTHON=python3"], True),
        ('echo "pip from $PWD/.venv/lib (python 3.9)"', [], True),
        ('echo "pip from /another/.venv/lib (python 3.13)"', [], True),
        ("exit 1", [], True),
    ],
    ids=["sound", "as asked", "not as asked", "too old", "copied", "broken"],
)
def test_an_environment_is_made_again_only_if_it_is_unfit(make, tmp_path, pip, arguments, remade):
    script(tmp_path / ".venv/bin/pip", pip)
    (tmp_path / ".venv/.installed").touch()
    done = make((3, 13), "--dry-run", *arguments)
    assert done.returncode == 0, done.stderr
    assert ("venv --clear" in done.stdout) == ("pip install" in done.stdout) == remade


@pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="needs a clone")
def test_tracked_paths_are_short_enough_for_windows():
    """Windows allows 260 characters, with the user's folders and a build's copies of the files."""
    tracked = subprocess.check_output(["git", "ls-files"], cwd=PROJECT, text=True).splitlines()
    assert tracked
    assert [path for path in tracked if len(path) > 100] == []
