import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from encoding import encode, swinging
from motionbook import errors
from motionbook.benchmark import cache as feature_cache
from motionbook.benchmark.cache import extract_all, features_of
from motionbook.datasets.registry import load_dataset
from motionbook.datasets.transfer import export_video, exported_name
from motionbook.errors import UnusableRecording, remark
from motionbook.methods import Extractor
from motionbook.support.storage import is_intact, sealed, write_text
from motionbook.video.base import Frames
from motionbook.video.read import open_video

VIDEO = Frames(np.full((3, 8, 8), 7, np.uint8))
pytestmark = pytest.mark.usefixtures("cache")


@dataclass(frozen=True)
class Brightness(Extractor):
    gain: int = 1

    def __call__(self, video):
        print("brightness")
        if not self.gain:
            raise UnusableRecording("too dark")
        if self.gain > 1:
            remark("brightened")
        return np.array([self.gain * frame.mean() for frame in video])


@dataclass(frozen=True)
class Total(Extractor):
    def __call__(self, values):
        print("total")
        return values.sum(keepdims=True)


@dataclass(frozen=True)
class Both(Brightness):
    parts = ((Brightness(),), (Brightness(2),))

    def join(self, video, first, second):
        return first + second


@pytest.fixture
def calls(capsys):
    """The stages that have run since it was last asked."""
    return lambda: capsys.readouterr().out.split()


def test_methods_share_the_stages_that_they_begin_with_or_are_made_of(calls):
    assert features_of(VIDEO, [Brightness()]).load().tolist() == [7, 7, 7]
    assert features_of(VIDEO, [Brightness(), Total()]).load().tolist() == [21]
    assert features_of(VIDEO, [Brightness(), Total()]).load().tolist() == [21]
    assert features_of(VIDEO, [Brightness(2), Total()]).load().tolist() == [42]
    assert features_of(VIDEO, [Both()]).load().tolist() == [21, 21, 21]
    assert calls() == ["brightness", "total", "brightness", "total"]


def test_remarks_are_kept_and_refusals_are_not(calls):
    for _ in range(2):
        assert features_of(VIDEO, [Brightness(2), Total()]).remarks == ("brightened",)
        assert features_of(VIDEO, [Brightness(0), Total()]).cause == "too dark"
    assert calls() == ["brightness", "total", "brightness", "brightness"]


@pytest.mark.parametrize("pattern", ["*.npy", "*.json", "*.sha256"])
@pytest.mark.parametrize("damage", [lambda b: b[:-1] + b"\xff", lambda b: b""])
def test_a_damaged_entry_is_recomputed(cache, pattern, damage, calls):
    features_of(VIDEO, [Brightness()])
    for file in cache.rglob(pattern):
        file.write_bytes(damage(file.read_bytes()))
    assert features_of(VIDEO, [Brightness()]).load().tolist() == [7, 7, 7]
    assert len(calls()) == 2


def test_another_version_of_a_dependency_recomputes(monkeypatch, calls):
    features_of(VIDEO, [Brightness()])
    monkeypatch.setattr(feature_cache, "dependencies", lambda: {"numpy": "99"})
    features_of(VIDEO, [Brightness()])
    assert len(calls()) == 2


def rename(folder):
    away = folder.with_name("away")
    old, new = (folder, away) if folder.exists() else (away, folder)
    old.rename(new)


def swap(folder):
    for old, new in ("ac", "ba", "cb"):
        (folder / f"{old}.mp4").rename(folder / f"{new}.mp4")


@pytest.mark.parametrize("disturb", [rename, swap])
def test_files_that_move_during_a_run_poison_nothing(tmp_path, monkeypatch, disturb):
    folder = tmp_path / "videos"
    videos = [
        open_video(encode(folder / f"{name}.mp4", swinging("down", seed, seconds=0.2)))
        for seed, name in enumerate("ab")
    ]
    expected = [Brightness()(video).tolist() for video in videos]
    run_all = feature_cache.run_all
    with monkeypatch.context() as patch:
        patch.setattr(
            feature_cache, "run_all", lambda *a: (a[1] and disturb(folder)) or run_all(*a)
        )
        assert all(each.cause for each in extract_all(videos, [Brightness()]))
    disturb(folder)
    assert [each.load().tolist() for each in extract_all(videos, [Brightness()])] == expected


def test_the_first_copy_stands_where_an_open_file_cannot_be_replaced(tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied", str(source))

    with sealed(tmp_path / "entry.npy") as slower:
        slower.write_text("second")
        with sealed(tmp_path / "entry.npy") as faster:
            faster.write_text("first")
        monkeypatch.setattr(os, "replace", refuse)
    assert (tmp_path / "entry.npy").read_text() == "first"
    assert is_intact(tmp_path / "entry.npy")


@pytest.mark.parametrize("error", [OSError("63220 requested and 16352 written"), None])
def test_a_disk_error_names_the_file_and_the_cause(tmp_path, error):
    with (
        pytest.raises(OSError, match=r"No space left on device.*entry\.npy"),
        sealed(tmp_path / "entry.npy") as partial,
    ):
        raise error or OSError(28, "No space left on device", str(partial))


def test_what_a_killed_process_left_is_swept_up(tmp_path):
    script = (
        "import os, pathlib, motionbook.support.storage as s\n"
        "with s.atomic(pathlib.Path('a.txt')) as partial: partial.touch(); os._exit(9)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert len(list(tmp_path.glob(".partial-*"))) == 1
    write_text(tmp_path / "b.txt", "")
    assert not list(tmp_path.glob(".partial-*"))


def test_clearing_leaves_what_is_not_ours(cache, motionbook):
    features_of(Frames(np.zeros((30_000, 1, 1), np.uint8)), [Brightness()])
    mine = {"mine.npy", f"{'a1' * 12}.npy", f"{'b2' * 12}.jpg"}
    for name in mine:
        (cache / "features" / name).write_text("mine")
    assert "0.2 MB" in motionbook("cache")[1]
    assert motionbook("cache", "clear")[0] == 0
    assert {file.name for file in cache.rglob("*.*")} == mine


class Library:
    """A copy of the library, to edit."""

    def __init__(self, folder):
        self.package, ignore = folder / "motionbook", shutil.ignore_patterns("__py*")
        shutil.copytree(Path(errors.__file__).parent, self.package, ignore=ignore)

    def edit(self, file, old, new):
        text = (self.package / file).read_text("utf-8")
        assert old in text
        (self.package / file).write_text(text.replace(old, new), "utf-8")

    def run(self, script):
        command = [
            sys.executable,
            "-B",
            "-c",
            f"from motionbook.support.fingerprint import *\n{script}",
        ]
        return subprocess.run(command, cwd=self.package.parent, capture_output=True, text=True)


def test_an_edit_changes_the_fingerprints_of_just_what_imports_it(tmp_path):
    library = Library(tmp_path)
    modules = ("methods.streaklines", "methods.gait", "dance.martin", "benchmark.evaluate")
    script = f"print(*(fingerprint('motionbook.' + m) for m in {modules}))"
    before = np.array(library.run(script).stdout.split())
    library.edit("dance/martin.py", "Subspace angles and", "Angles and")
    library.edit("dance/helmholtz.py", "count: int = 5", "count: int = 6")
    library.edit(
        "benchmark/evaluate.py", "config.folds(recordings", "config.folds(recordings[::-1]"
    )
    after = np.array(library.run(script).stdout.split())
    assert (after != before).tolist() == [True, False, False, True]


def test_code_that_is_edited_after_its_import_keys_nothing(tmp_path):
    script = (
        "with open('motionbook/flow.py', 'a') as file: file.write('SCALE_STEP = 2')\n"
        "fingerprint('motionbook.methods.streaklines')"
    )
    assert "flow.py has changed since it was imported" in Library(tmp_path).run(script).stderr


def test_an_exported_copy_has_the_features_of_its_generated_recording(tmp_path, calls):
    recording = load_dataset("circle-dances", "smoke", 100).recordings[0]
    original = features_of(recording.video, [Brightness()])
    export_video(recording, tmp_path)
    assert features_of(open_video(tmp_path / exported_name(recording)), [Brightness()]) == original
    assert calls() == ["brightness"]
