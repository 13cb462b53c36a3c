import csv
import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.evaluate import evaluate
from motionbook.datasets.registry import files_stamp
from motionbook.errors import InputError
from motionbook.runner import run
from motionbook.runner.grid import read_grid
from motionbook.support.parallel import run_all
from motionbook.support.storage import write_text

COMMAND = [sys.executable, "-m", "motionbook"]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def outcome(printed):
    return json.loads(printed)["decisions"]


def arrays_in(cache):
    return {file.name: file.read_bytes() for file in cache.glob("features/[!.]*.npy")}


def test_one_failure_stops_nothing_and_a_rerun_skips_what_is_done(
    tmp_path, motionbook, monkeypatch
):
    broken = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 / 0")])
    broken.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "Python"}
    nbformat.write(broken, tmp_path / "broken.ipynb")
    entry = '[[run]]\ndataset = {}\nmethod = "single-frame"\n'
    failing = (
        entry.format('"circle-dances"') + 'protocol = ""\nseed = 0\nnotebook = "broken.ipynb"\n'
    )
    working = entry.format('["circle-dances", "weizmann4"]') + "shuffle = true"
    (tmp_path / "grid.toml").write_text(failing + working)
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path / "no data"))
    out = tmp_path / "out"
    status, _, err = motionbook("run", "--grid", tmp_path / "grid.toml", "--out", out)
    assert status == 1
    assert "single-frame_three-fold_smoke_seed0.ipynb failed: ZeroDivisionError" in err
    assert "Leaving out weizmann4" in err
    [row] = csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines())
    assert (row["shuffle"], row["total"]) == ("True", "12")
    assert nbformat.read(out / f"{row['name']}.ipynb", 4).cells[-1].outputs

    again = ("run", "--grid", tmp_path / "grid.toml", "--out", out, "--only", "*shuffled")
    assert "0 to run; 1 already done" in motionbook(*again)[2]
    (out / f"{row['name']}.json").write_text("{ damaged")
    assert motionbook(*again)[0] == 0
    assert json.loads((out / f"{row['name']}.json").read_text("utf-8"))["correct"] == int(
        row["correct"]
    )


def test_a_killed_run_resumes_beside_another_with_the_same_results(swings, cache, monkeypatch):
    command = [*COMMAND, "evaluate", swings, "--method", "dt-sum", "--json", "--jobs"]
    with subprocess.Popen([*command, "1"]) as victim:
        wait_for(lambda: any(cache.glob("features/*.npy")))
        victim.kill()
    runs = [subprocess.Popen([*command, jobs], stdout=subprocess.PIPE) for jobs in "12"]
    outcomes = [outcome(run.communicate()[0]) for run in runs]
    clean = cache.with_name("clean")
    monkeypatch.setenv("MOTIONBOOK_CACHE", str(clean))
    expected = evaluate(Configuration(swings, "dt-sum"), jobs=1)
    assert outcomes == [[list(decision[:4]) for decision in expected.decisions]] * 2
    assert arrays_in(cache) == arrays_in(clean)


@pytest.mark.skipif(os.name != "posix", reason="kills a worker with a signal")
def test_a_cluster_gives_the_local_results_although_a_worker_dies(swings, cache, monkeypatch):
    from distributed import Client, LocalCluster

    grid, out = swings.parent / "grid.toml", swings.parent / "out"
    grid.write_text('[[run]]\ndataset = "my videos"\nmethod = ["dt-sum", "lds"]')
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        workers = client.run(os.getpid)
        command = [*COMMAND, "run", "--grid", grid, "--out", out]
        with subprocess.Popen([*command, "--scheduler", cluster.scheduler_address]) as run:
            wait_for(lambda: any(client.processing().values()) or run.poll() is not None)
            busy = next(worker for worker, tasks in client.processing().items() if tasks)
            os.kill(workers[busy], signal.SIGKILL)
        assert run.returncode == 0
    local = cache.with_name("local")
    monkeypatch.setenv("MOTIONBOOK_CACHE", str(local))
    for method in ("dt-sum", "lds"):
        expected = evaluate(Configuration(swings, method))
        saved = outcome((out / f"{expected.name}.json").read_bytes())
        assert saved == [list(decision[:4]) for decision in expected.decisions]
    assert arrays_in(cache) == arrays_in(local)


def test_a_run_is_at_home_among_the_users_own_files_and_kernels(tmp_path, motionbook, monkeypatch):
    kernel = tmp_path / "jupyter/kernels/python3"
    kernel.mkdir(parents=True)
    spec = {"argv": ["no-such-python"], "display_name": "Mine", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    out = tmp_path / "o{1}"
    out.mkdir()
    (out / "split_seed0.json").write_text("[1, 2]")
    (tmp_path / "idea.py").write_text(
        "import motionbook, sklearn.svm\n"
        "mine = motionbook.method(lambda frames: frames.std(), sklearn.svm.SVC())"
    )
    (tmp_path / "grid.toml").write_text(
        '[[run]]\ndataset = "circle-dances"\nmethod = "idea.py:mine"\nsettings.C = [1.0, 5.0]\n'
        '[[run]]\ndataset = "circle-dances"\nmethod = "streaklines"\n'
        'notebook = "dance/streaklines"\nsettings.words = 8\nconditions.classes = 2'
    )
    status, _, err = motionbook("run", "--grid", tmp_path / "grid.toml", "--out", out)
    assert status == 0, err
    rows = csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines())
    assert sorted((row["method"], row["changes"], row["total"]) for row in rows) == [
        ("idea.py:mine", "", "12"),
        ("idea.py:mine", "C=5.0", "12"),
        ("streaklines", "words=8 classes=2", "6"),
    ]
    assert "3 to run" in (out / "motionbook.log").read_text("utf-8")


def test_a_run_is_not_done_once_its_data_or_dependencies_change(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    job = next(job for job in read_grid("book") if job.datasets == ("casia-a",))
    states = [run._state(job, files_stamp), run._state(job, files_stamp)]
    write_text(tmp_path / "casia-a/new/00_1/1.png", "")
    states.append(run._state(job, files_stamp))
    monkeypatch.setattr(run, "dependencies", lambda: {"numpy": "99"})
    states.append(run._state(job, files_stamp))
    assert states[0] == states[1] != states[2] != states[3]


@pytest.mark.parametrize("name", ["html", "source"])
def test_a_build_leaves_anothers_pages_alone(name, tmp_path, motionbook, monkeypatch):
    monkeypatch.setattr("motionbook.runner.book.build_dir", lambda: tmp_path)
    write_text(tmp_path / name / "index.html", "mine")
    status, _, err = motionbook("build")
    assert (status, "was not made by motionbook" in err) == (1, True)
    assert (tmp_path / name / "index.html").read_text("utf-8") == "mine"


def test_a_killed_worker_gets_one_line():
    with pytest.raises(InputError, match="a worker was killed"):
        run_all(os._exit, [(9,), (9,)], 2, "")


def test_workers_end_with_a_caller_that_is_killed(tmp_path):
    script = """
import os, pathlib, time
from motionbook.support.parallel import run_all
run_all(lambda: (pathlib.Path(str(os.getpid())).touch(), time.sleep(300)), [(), ()], 2, "")
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as caller:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        workers = [psutil.Process(int(file.name)) for file in tmp_path.iterdir()]
        caller.kill()

    def ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(ended, workers)))


def test_a_long_step_says_how_far_it_has_come(monkeypatch, caplog):
    monkeypatch.setattr("motionbook.support.parallel.QUIET_SECONDS", -1)
    with caplog.at_level("INFO"):
        assert run_all(abs, [(-1,), (-2,), (-3,)], 1, "features") == [1, 2, 3]
    assert caplog.messages == ["features: 1 of 3", "features: 2 of 3"]
