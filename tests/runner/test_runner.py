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
from motionbook.errors import InputError
from motionbook.runner import book, run
from motionbook.runner.grid import read_grid
from motionbook.runner.notebooks import execute
from motionbook.support.parallel import run_all
from motionbook.support.storage import PROJECT, write_text

COMMAND = [sys.executable, "-m", "motionbook"]
REPOSITORY = "https://github.com/OWNER/NAME"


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
    states = [run._states([job]), run._states([job])]
    write_text(tmp_path / "casia-a/new/00_1/1.png", "")
    states.append(run._states([job]))
    monkeypatch.setattr(run, "dependencies", lambda: {"numpy": "99"})
    states.append(run._states([job]))
    assert states[0] == states[1] != states[2] != states[3]


def test_a_users_run_is_done_until_a_file_a_label_or_the_method_changes(swings):
    idea, grid = swings.parent / "idea.py", swings.parent / "grid.toml"
    code = "import motionbook as mb, sklearn.svm as s\nmine = mb.method(lambda f: f.{}(), s.SVC())"
    idea.write_text(code.format("std"))
    grid.write_text('[[run]]\ndataset = "my videos"\nmethod = "idea.py:mine"')
    clip, other = sorted(swings.glob("up down/*.MOV"))[:2]
    rows = [f"{f.parent.name}/{f.name},{f.parent.name},g{f.stem}" for f in swings.glob("*/*.MOV")]
    edits = [
        lambda: None,
        lambda: idea.write_text(code.format("mean")),
        lambda: clip.write_bytes(other.read_bytes()),
        lambda: write_text(swings / "labels.csv", "\n".join(["path,label,group", *rows])),
    ]
    states = run._states(read_grid(str(grid)))
    for edit in edits:
        edit()
        states += run._states(read_grid(str(grid)))
    assert states[0] == states[1] and len(set(states)) == 4


def test_a_kernel_takes_a_tuple_and_forgets_the_last_notebooks_style(tmp_path, monkeypatch):
    monkeypatch.setattr("motionbook.runner.notebooks.PROJECT", tmp_path)  # so the kernel is kept
    source = """
import os, matplotlib
from motionbook import plots
from motionbook.support.commands import cite
assert settings == {"one": (1,), "two": [("a", 2.5)]}
assert matplotlib.rcParams["image.cmap"] != "gray"
plots.use_style()
cite(["make '<it>'"] * 2)
print(os.getpid())
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "P"}
    write_text(file := tmp_path / "notebooks/a.ipynb", nbformat.writes(notebook))
    outputs = []
    for _ in range(2):
        assert not execute(
            file, tmp_path / "b.ipynb", {"settings": {"one": (1,), "two": [("a", 2.5)]}}
        )
        outputs.append(nbformat.read(tmp_path / "b.ipynb", 4).cells[-1].outputs)
    assert outputs[0] == outputs[1]
    assert outputs[0][-1].data["text/html"].count("<code>make &#x27;&lt;it&gt;&#x27;</code>") == 1


def test_a_chapters_run_in_the_books_grid_has_the_chapters_own_parameters():
    jobs = read_grid("book")
    pages = book.page_jobs(jobs)
    assert len(pages) == sum(job.notebook.stem != "benchmark" for job in jobs) > 8
    for chapter, job in pages.items():
        cells, given = nbformat.read(chapter, 4).cells, {}
        exec(next(c.source for c in cells if "parameters" in c.metadata.get("tags", [])), given)
        assert Configuration(**{name: given[name] for name in job.parameters}) == job.config


@pytest.mark.parametrize(
    ("options", "hidden"),
    [
        ([], False),
        (["--repository", REPOSITORY], True),
        (["--repository", REPOSITORY, "--no-publish"], False),
    ],
)
def test_a_book_with_an_address_shows_no_real_face_unless_asked(
    options, hidden, tmp_path, motionbook, monkeypatch
):
    def stop(*_):
        raise InputError(f"bachata is {'shown' if book.is_present('bachata') else 'hidden'}")

    write_text(tmp_path / "data/bachata/a.mp4", "")
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(book, "build_dir", lambda: tmp_path)
    monkeypatch.setattr(book, "copy_sources", stop)
    assert ("hidden" if hidden else "shown") in motionbook("build", *options)[2]


def test_colab_installs_the_commit_that_the_book_was_built_from():
    git = subprocess.run(["git", "rev-parse", "HEAD"], cwd=PROJECT, capture_output=True, text=True)
    version = git.stdout.strip() or "v"
    source = book.install_cell(REPOSITORY).source
    assert f'version = "{version}' in source and "{repository}@{version}" in source


@pytest.mark.parametrize("command", ["run", "build"])
def test_an_output_that_cannot_be_written_is_refused_before_any_work(
    command, swings, cache, motionbook
):
    (grid := swings.parent / "grid.toml").write_text(
        '[[run]]\ndataset = "my videos"\nmethod = "lds"'
    )
    status, _, err = motionbook(command, "--grid", grid, "--out", grid / "out")
    assert (status, "cannot be written" in err, list(cache.glob("features/*"))) == (1, True, [])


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


def test_a_worker_that_is_replaced_for_its_size_loses_nothing_and_alarms_nobody(recwarn):
    def grow(number):
        vars(sys).setdefault("ballast", []).append(b"x" * 320 * 2**20)
        time.sleep(1.1)  # a worker's size is looked at once a second
        return number, os.getpid()

    numbers, workers = zip(*run_all(grow, [(k,) for k in range(6)], 2, "growing"))
    assert numbers == tuple(range(6)) and len(set(workers)) > 2
    assert not [each for each in recwarn if "worker" in str(each.message)]
