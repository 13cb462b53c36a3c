import numpy as np
import pytest

from encoding import swinging
from motionbook.densetrack import write_trajectories
from motionbook.errors import InputError
from motionbook.video.base import Frames

CLIP = Frames(list(swinging("across", seconds=0.8)))


@pytest.mark.parametrize("name", ["rows.npy", "rows.txt"])
def test_our_own_file_is_replaced(tmp_path, name):
    write_trajectories(Frames(list(swinging("down"))), tmp_path / name)
    count = write_trajectories(CLIP, tmp_path / name)
    load = np.load if name.endswith(".npy") else np.loadtxt
    assert load(tmp_path / name).shape == (count, 436)


def test_nobody_elses_file_is_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("Συρτός\tslow\n", "utf-8")
    (tmp_path / "notes.npy").write_text("not an array")
    (tmp_path / "empty.npy").touch()
    np.savetxt(tmp_path / "table.txt", np.eye(3), delimiter="\t")
    np.save(tmp_path / "weights.npy", np.eye(3, dtype=np.float32))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(InputError, match="will not be replaced"):
            write_trajectories(CLIP, path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
