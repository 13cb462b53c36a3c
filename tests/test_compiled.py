import os
import shutil
import subprocess
import sys
from pathlib import Path

import motionbook

SCRIPT = """
import hashlib, logging
logging.basicConfig(level=logging.INFO)
import numpy as np
from motionbook.dance.martin import martin_distances
from motionbook.dance.trajectories import dense_trajectories
from motionbook.datasets.registry import load_dataset
from motionbook.support.compiled import seconds_compiling
from motionbook.video.base import Frames

frames = np.array(list(load_dataset("circle-dances", "smoke", 100).recordings[0].truth.frames()))
tracks = np.vstack(list(dense_trajectories(Frames(frames[:20]).grey())))
distances = martin_distances(np.random.default_rng(0).normal(0, 0.2, (30, 20, 3)))
assert len(tracks)
logging.info("left off the clock: %s", seconds_compiling() > 0)
print([hashlib.sha256(array.tobytes()).hexdigest() for array in (frames, tracks, distances)])
"""


def python(script, env=None):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True)


def test_the_run_that_compiles_the_kernels_agrees_with_later_ones_to_the_bit(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first = python(SCRIPT, env)
    assert any(tmp_path.rglob("*.nbc"))
    later = python(SCRIPT, env)
    assert later.stdout == first.stdout
    assert [run.stderr.count("Compiling") for run in (first, later)] == [1, 0]
    assert ["off the clock: True" in run.stderr for run in (first, later)] == [True, False]


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    package = tmp_path / "motionbook"
    shutil.copytree(Path(motionbook.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    blocked = package / "dance" / "__pycache__"
    blocked.touch()  # not even an administrator can make a folder in a file
    folders = "NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"
    env = os.environ | dict.fromkeys(folders, str(blocked)) | {"PYTHONPATH": str(tmp_path)}
    script = """
import numpy as np
from motionbook.dance.streaklines import streaklines
print(streaklines(np.array([[1, 1]]), [np.ones((2, 4, 4), np.float32)]).tolist())
"""
    assert python(script, env).stdout.strip() == "[[[1.0, 1.0], [2.0, 2.0]]]"
    assert not any(tmp_path.rglob("*.nbc"))


def test_importing_a_step_loads_no_compiler_and_no_slow_library():
    steps = "improved, streaklines, figure, martin, meter, rhythm_signals, rhythm_matching, speeds"
    loaded = python(f"import sys; from motionbook.dance import {steps}; print(*sys.modules)").stdout
    assert not {"numba", "sklearn", "scipy.ndimage", "scipy.signal"} & set(loaded.split())
