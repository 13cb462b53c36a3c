import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pytest

from laying_out import lay_out
from motionbook.datasets.registry import DATASETS, SetEntry, is_present, load_dataset
from motionbook.errors import InputError


class Busy(SimpleHTTPRequestHandler):
    """It answers with each of the ``refusals`` before it serves a file."""

    refusals = ()

    def do_GET(self):
        if self.refusals:
            self.send_error(self.refusals.pop())
        else:
            super().do_GET()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback with two files, which stands in for the source of ``samples``."""
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    server = HTTPServer(("127.0.0.1", 0), partial(Busy, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    rows = []
    for name in "ab":
        (tmp_path / name).write_text(name)
        url, sha256 = f"http://127.0.0.1:{server.server_port}/{name}", hashlib.sha256(name.encode())
        rows.append({"path": f"clips/{name}.avi", "sha256": sha256.hexdigest(), "url": url})
    monkeypatch.setattr(SetEntry, "manifest", lambda entry: rows if entry.name == "samples" else [])
    yield tmp_path
    server.shutdown()
    server.server_close()


def test_fetch_shows_terms_checks_hashes_and_resumes(mirror, motionbook):
    (mirror / "b").write_text("changed at the source")
    status, _, err = motionbook("data", "fetch", "samples")
    assert status == 1
    assert "Terms:" in err
    assert "could not fetch clips/b.avi" in err
    assert not is_present("samples")
    (mirror / "b").write_text("b")
    (mirror / "a").unlink()  # it must not be asked for again
    assert motionbook("data", "fetch", "samples")[0] == 0
    assert (mirror / "data/samples/clips/a.avi").read_text() == "a"
    assert "samples (real video; present)" in motionbook("data", "list")[1]


def test_fetch_tries_again_when_the_server_is_busy(mirror, motionbook, monkeypatch):
    monkeypatch.setattr(Busy, "refusals", [429, 503, 429])
    assert motionbook("data", "fetch", "samples")[0] == 0
    assert (Busy.refusals, (mirror / "data/samples/clips/a.avi").read_text()) == ([], "a")


def test_fetch_overwrites_nothing(mirror, motionbook):
    mine = lay_out(mirror, "data/samples/clips/b.avi") / "data/samples/clips/b.avi"
    mine.write_text("my own")
    status, _, err = motionbook("data", "fetch", "samples")
    assert (status, mine.read_text()) == (1, "my own")
    assert "b.avi differs from the set's, so it is left alone" in err


def test_a_set_with_people_missing_is_not_scored_as_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    clips = [row["path"] for row in DATASETS["kth-people"].manifest() if row["label"]]
    index = "".join(f"{clip.removesuffix('_uncomp.avi')} frames 1-9\n" for clip in clips)
    lay_out(tmp_path / "kth-people", *(clip for clip in clips if "person20" not in clip))
    (tmp_path / "kth-people/00sequences.txt").write_text(index)
    with pytest.raises(InputError, match=r"lacks 4 of its 97 clips, such as person20.*data fetch"):
        load_dataset("kth-people", "quick")
    early = load_dataset("kth-people", "quick", persons="01-12").recordings
    assert len({recording.label for recording in early}) == 12
    lay_out(tmp_path, "casia-a/fyc/00_1/1.png")
    with pytest.raises(InputError, match="1 of the 80 walks"):
        load_dataset("casia-a", "quick")


def test_a_set_that_cannot_be_fetched_points_to_its_page(mirror, motionbook):
    for command in (["data", "fetch", "casia-a"], ["evaluate", "casia-a", "--method", "body-gei"]):
        status, _, err = motionbook(*command)
        assert status == 1
        assert DATASETS["casia-a"].page in err


def test_an_exported_set_reads_back_as_a_folder(tmp_path, motionbook):
    assert motionbook("data", "export", "circle-dances", tmp_path / "out")[0] == 0
    original = load_dataset("circle-dances", "smoke").recordings
    copy = load_dataset(tmp_path / "out", "smoke").recordings
    assert [(r.label, r.group) for r in copy] == [(r.label, r.group) for r in original]
    assert np.array_equal(list(copy[4].video), list(original[4].video))
    status, _, err = motionbook("data", "export", "circle-dances", tmp_path / "out")
    assert status == 1
    assert "not empty" in err


def test_weizmann4_has_each_action_of_each_person(real_data):
    real_data("weizmann4")
    recordings = load_dataset("weizmann4", "smoke").recordings
    assert len({(r.label, r.group) for r in recordings}) == len(recordings) == 4 * 9
    assert next(iter(recordings[0].video)).shape == (64, 64, 3)
