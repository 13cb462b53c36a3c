"""A real set, from its download to one of its records."""

import json
import shlex
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from motionbook.benchmark.results import Result, select
from motionbook.datasets.registry import DATASETS, SetEntry, is_present


@pytest.fixture
def served(real_data, tmp_path, monkeypatch):
    """``weizmann4`` is absent, and a server on loopback stands in for its source."""
    handler = partial(SimpleHTTPRequestHandler, directory=real_data("weizmann4"))
    server = HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    rows = [row | {"url": f"{address}/{row['path']}"} for row in DATASETS["weizmann4"].manifest()]
    monkeypatch.setattr(SetEntry, "manifest", lambda entry: rows)
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield
    server.shutdown()
    server.server_close()


def test_a_record_can_be_rerun_from_a_fresh_download(served, cache, motionbook):
    [record] = select(Result.recorded(), dataset="weizmann4", method="single-frame", seed=0)
    assert not is_present("weizmann4")
    assert motionbook("data", "fetch", "weizmann4")[0] == 0
    status, out, _ = motionbook(*shlex.split(record.provenance["command"])[1:], "--json")
    assert status == 0
    answers = {name: predicted for name, _, predicted, *_ in json.loads(out)["decisions"]}
    assert answers.keys() == {decision.recording for decision in record.decisions}
    # Another processor rounds differently, which can turn a close decision.
    assert sum(answers[d.recording] != d.predicted for d in record.decisions) <= 2
