import numpy as np
import pytest
from scipy.spatial import KDTree

from encoding import texture
from motionbook.dance import trajectories as dt
from motionbook.dance.descriptors import BINS, cell_histograms, trajectory_shape
from motionbook.dance.improved import camera_homography, improved_trajectories
from motionbook.dance.tracking import sample_points, worth_keeping
from motionbook.densetrack import write_trajectories
from motionbook.errors import UnusableRecording
from motionbook.flow import optical_flow
from motionbook.video.read import open_video


def pan(count=18, step=1):
    scene = texture(96, 200)
    return [scene[:, 60 - step * k : 188 - step * k].copy() for k in range(count)]


def test_the_authors_own_output_is_matched(real_data, tmp_path):
    theirs = np.loadtxt(real_data("densetrack-boxing.txt.gz"))
    clip = open_video(real_data("samples") / "person01_boxing_d1_uncomp.avi")
    write_trajectories(clip, tmp_path / "ours.npy")
    ours = np.load(tmp_path / "ours.npy")
    assert len(ours) == pytest.approx(len(theirs), rel=0.03)
    key, apart = [dt.LAST_FRAME, dt.SCALE, dt.MEAN_X, dt.MEAN_Y], [100, 100, 1, 1]
    distance, nearest = KDTree(ours[:, key] * apart).query(theirs[:, key] * apart)
    assert np.mean(distance < 0.5) >= 0.9
    ours, theirs = ours[nearest[distance < 0.5]], theirs[distance < 0.5]
    assert np.median(np.abs(ours - theirs)[:, : dt.HEADER], axis=0).max() < 0.001
    for columns in dt.descriptor_columns().values():
        a, b = (
            r[:, columns] / np.linalg.norm(r[:, columns], axis=1)[:, None] for r in (ours, theirs)
        )
        assert np.median((a * b).sum(axis=1)) >= 0.995


@pytest.mark.parametrize("length", [5, 15])
def test_a_pan_gives_straight_tracks_with_flow_in_one_bin(length):
    rows = np.vstack(list(dt.dense_trajectories(pan(step=2), length)))
    columns = dt.descriptor_columns(length)
    assert rows.shape[1] == 406 + 2 * length
    assert rows[:, dt.LAST_FRAME].min() == length
    assert np.median(rows[:, dt.PATH_LENGTH]) == pytest.approx(2 * length, rel=0.02)
    assert np.median(rows[:, columns["shape"]], 0) == pytest.approx(
        [1 / length, 0] * length, abs=0.003
    )
    assert np.mean(rows[:, columns["HOF"]].reshape(-1, 9).argmax(axis=1) == 0) > 0.99
    steps = np.diff(dt.track_points(rows), axis=1)
    assert np.median(steps, axis=(0, 1)) == pytest.approx([2, 0], abs=0.03)


def test_a_still_scene_gives_nothing():
    assert list(dt.dense_trajectories(pan(step=0))) == []


@pytest.mark.parametrize(
    ("frames", "cause"), [(pan(15), "too short"), ([f[:24] for f in pan()], "too small")]
)
def test_what_cannot_be_tracked_is_refused(frames, cause):
    with pytest.raises(UnusableRecording, match=cause):
        list(dt.dense_trajectories(frames))


@pytest.mark.parametrize("seed", range(4))
def test_cell_histograms_equal_their_definition(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(32, 150, 2)
    grey = rng.uniform(0, 255, (height, width)).astype(np.float32)
    flow = rng.normal(0, 1, (2, height, width)).astype(np.float32)
    corners = rng.integers(0, [width - 31, height - 31], (4, 2))
    corners[0] = width - 32, height - 32

    def votes(x, y):
        turn = np.arctan2(y, x)[..., None] * 4 / np.pi
        return np.hypot(x, y)[..., None] * np.maximum(1 - abs((turn - np.arange(8) + 4) % 8 - 4), 0)

    def gradient(image):
        padded = np.pad(image, 1, "reflect")
        return votes(padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1])

    still = np.hypot(*flow)[..., None] <= 0.4
    every = np.dstack([gradient(grey), votes(*flow) * ~still, still, *map(gradient, flow)])
    assert every.shape[2] == BINS[-1]
    for (x, y), cells in zip(corners, cell_histograms(grey, flow, corners)):
        window = every[y : y + 32, x : x + 32].reshape(2, 16, 2, 16, -1).sum(axis=(1, 3))
        assert cells == pytest.approx(window.swapaxes(0, 1).reshape(4, -1), rel=1e-3, abs=0.02)


def test_shape_is_equation_1():
    assert trajectory_shape(np.array([[[0, 0], [3, 4], [3, 9.0]]])) == pytest.approx(
        np.array([[0.3, 0.4, 0, 0.5]])
    )


def test_each_pruning_rule():
    t = np.arange(16.0)
    along_x = [t, 0.3 * t, 12 * t, 25.0 * (t > 7)]  # kept, static, erratic, one jump
    tracks = np.array([np.column_stack([x, 0 * x]) for x in along_x])
    assert worth_keeping(tracks).tolist() == [True, False, False, False]


def test_points_start_only_in_free_cells_with_texture():
    grey = texture(40, 40)
    grey[:, 20:] = 0
    points = sample_points(grey, np.array([[6.9, 9.9]], np.float32)).tolist()
    assert [12, 7] in points
    assert [7, 7] not in points
    assert max(x for x, _ in points) < 25


def test_the_camera_is_found_and_its_tracks_are_dropped():
    frames, square = pan(step=2), texture(30, 30, seed=1)
    for k, frame in enumerate(frames):  # it goes down the scene, which goes right
        frame[10 + 2 * k : 40 + 2 * k, 30 + 2 * k : 60 + 2 * k] = square
    homography = camera_homography(frames[0], optical_flow(*frames[:2]))
    centre = homography @ [64, 48, 1]
    assert centre[:2] / centre[2] == pytest.approx([66, 48], abs=0.15)
    plain = np.vstack(list(dt.dense_trajectories(frames)))
    improved = np.vstack(list(improved_trajectories(frames)))
    assert len(improved) < len(plain) / 2
    steps = improved[:, dt.descriptor_columns()["shape"]].reshape(-1, 15, 2)
    assert np.median(steps.sum(axis=1), axis=0) == pytest.approx([0, 1], abs=0.15)
