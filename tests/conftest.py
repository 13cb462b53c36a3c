import logging
import os
import shutil
import sys

import pytest

from encoding import encode, swinging
from motionbook.cli import main
from motionbook.support.storage import data_dir


@pytest.fixture
def real_data():
    """``real_data(name)`` is the path of a real set or file. Without it, the test is skipped."""

    def find(name):
        path = data_dir() / name
        if not path.exists():
            if os.environ.get("MOTIONBOOK_REQUIRE_DATA") == "1":
                pytest.fail(f"{path} is required and absent")
            pytest.skip(f"needs the real data set {name}")
        return path

    return find


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache."""
    monkeypatch.setenv("MOTIONBOOK_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def _swings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swings")
    for label, kind, seeds in (("Συρτός", "across", (0, 1, 2)), ("up down", "down", (3, 4, 5))):
        for number, seed in zip((1, 9, 10), seeds):
            encode(folder / label / f"take {number}.MOV", swinging(kind, seed))
    return folder


@pytest.fixture
def swings(_swings, tmp_path):
    """A user's folder: two classes of three clips, in which a square swings across or down."""
    return shutil.copytree(_swings, tmp_path / "my videos")


@pytest.fixture
def motionbook(monkeypatch, capsys):
    """Run the command in this process. Gives its exit status, output and messages."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["motionbook", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        code = ended.value.code
        return (1, out, f"{err}{code}\n") if isinstance(code, str) else (code or 0, out, err)

    yield run
    logging.getLogger("motionbook").handlers.clear()
    logging.getLogger("motionbook").propagate = True
