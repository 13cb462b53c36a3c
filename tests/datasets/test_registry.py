import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from motionbook.datasets.registry import DATASETS, SetEntry, is_present, load_dataset


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback with two files, which stands in for the source of ``samples``."""
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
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
