"""The steps of ``dancer`` on cases with known answers, and then the method as a whole."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import motionbook as mb
from motionbook.dance import figure, fusion, placed_tracks, speeds
from motionbook.dance.descriptors import describe_points
from motionbook.dance.trajectories import LAST_FRAME, MEAN_X, MEAN_Y, PATH_LENGTH, SCALE
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.classifier import scores_and_similarity
from motionbook.methods.extractor import bundle
from motionbook.methods.figure_kernels import PARTS
from motionbook.methods.registry import make_method
from motionbook.video.base import Frames
from motionbook.video.prescribed import StoredFrames


def texture(shape, seed):
    noise = np.random.default_rng(seed).normal(size=shape)
    return (128 + 250 * gaussian_filter(noise, 1.5)).clip(0, 255).astype(np.uint8)


def swaying(count=30, pan=0, size=48, reach=8.0, down=False, seed=0):
    """A block, `size` high and half as wide, that sways about the middle of a panning view."""
    ground, block = texture((96, 128 + pan * count), seed), texture((size, size // 2), seed + 1)
    frames = []
    for t in range(count):
        frame, sway = ground[:, pan * t : pan * t + 128].copy(), reach * np.sin(t / 4)
        place = [[1, 0, 64 - size / 4 + sway * (not down)], [0, 1, 48 - size / 2 + sway * down]]
        cv2.warpAffine(block, np.array(place), (128, 96), frame, borderMode=cv2.BORDER_TRANSPARENT)
        frames.append(frame)
    return np.array(frames)


def cells_of(frames):
    return np.array([speeds.cell_sums(s.flow, s.moved) for s in figure.follow_figure(frames)])


def test_the_camera_is_found_in_spite_of_the_figure():
    before, after = swaying(pan=2)[:2]
    camera = figure.camera_motion(before, after)
    assert np.allclose(camera @ [64, 48, 1], [62, 48], atol=0.1)
    change = figure.own_change(before, after, camera)
    assert change[30:66, 56:72].mean() > 0.5
    assert change[:, :40].max() < 0.05


def test_a_blank_picture_has_a_still_camera_and_a_box_in_its_middle():
    [step] = figure.follow_figure(np.zeros((2, 96, 128), np.uint8))
    assert np.array_equal(step.camera, figure.STILL_CAMERA)
    assert np.allclose(step.box[:2], [64, 48], atol=2)
    assert not speeds.cell_sums(step.flow, step.moved).any()


@pytest.mark.parametrize("size", [40, 64])
def test_the_box_fits_the_figure(size):
    for x, y, side in (step.box for step in figure.follow_figure(swaying(pan=1, size=size))):
        assert np.allclose([x, y], [64, 48], atol=5)
        assert size < side < 1.35 * size


def test_a_long_film_is_followed_in_batches_with_no_step_lost(monkeypatch):
    monkeypatch.setattr(figure, "BATCH", 8)
    frames = iter(swaying(30))
    steps = figure.follow_figure(frames)
    next(steps)
    assert len(list(frames)) == 30 - 17
    assert len(list(figure.follow_figure(swaying(30)))) == 29


def test_speed_is_measured_in_the_figures_own_size():
    far, near = (
        speeds.band_signals(cells_of(swaying(size=size, reach=size / 8)))[:, 0, 1:3].mean(axis=1)
        for size in (40, 72)
    )
    assert np.corrcoef(near, np.diff(np.sin(np.arange(30) / 4)))[0, 1] > 0.98
    assert near.std() == pytest.approx(far.std(), rel=0.25)


def test_cells_hold_the_motion_of_their_own_band_and_column():
    flow, moved = np.zeros((2, 64, 64), np.float32), np.zeros((64, 64), np.float32)
    flow[0], flow[1], moved[48:56, :8] = -2, 1, 1
    sums = speeds.cell_sums(flow, moved)
    assert np.allclose(sums[:, 3, 0], [1, -2, 1, 2, 1])
    assert np.count_nonzero(sums) == 5
    mirror = speeds.cell_sums(flow[..., ::-1] * [[[-1]], [[1]]], moved[:, ::-1])
    assert np.allclose(speeds.mirrored_cells(sums[None])[0], mirror)


def test_a_quick_signal_fills_the_first_octave_and_a_slow_one_the_last():
    waves = np.sin(2 * np.pi * np.arange(400)[:, None] / [3, 40])
    sizes = speeds.octaves(waves)
    assert sizes[1:].argmax(axis=0).tolist() == [0, 3]
    assert sizes[0, 1] == pytest.approx(2 / np.pi, rel=0.01)


def test_only_the_direction_profile_tells_up_from_down():
    rising = np.ones((20, 5, 4, 3)) * np.array([1, 0, -1, 0, 1])[:, None, None]
    sinking = np.abs(rising)
    assert np.allclose(speeds.speed_profile(rising), speeds.speed_profile(sinking))
    assert not np.allclose(speeds.direction_profile(rising), speeds.direction_profile(sinking))


def straight_rows(steps):
    """Rows of tracks about (70, 30) that each take one step (2,) 15 times."""
    rows, lengths = np.zeros((len(steps), 436), np.float32), 15 * np.hypot(*steps.T)
    rows[:, [LAST_FRAME, MEAN_X, MEAN_Y, SCALE]] = 15, 70, 30, 1
    rows[:, PATH_LENGTH], rows[:, 10:40] = lengths, np.tile(steps, 15) / lengths[:, None]
    return rows


def test_a_placed_track_keeps_its_own_motion_and_the_cameras_tracks_go():
    rows = straight_rows(np.array([[3.0, 2.0]] * 10 + [[3.0, 0.0]] * 5))
    cameras = np.tile([[1.0, 0, 3], [0, 1, 0]], (15, 1, 1))
    placed = placed_tracks.place_tracks(rows, cameras, np.tile([60.0, 50, 40], (15, 1)))
    assert len(placed) == 10
    assert np.allclose(placed[:, 10:40], [0, 1 / 15] * 15, atol=1e-5)
    assert np.allclose(placed[:, -5:], [0.25, -0.5, *np.log([0.001, 0.051, 0.8])], atol=0.01)


def test_mirrored_descriptors_are_those_of_the_mirrored_picture():
    grey = texture((32, 32), 0)
    flow = np.float32([texture((32, 32), 1), texture((32, 32), 2)]) / 32 - 4

    def row(grey, flow):
        cells = describe_points(grey, flow, np.array([[16.0, 16.0]]))[0]
        spans = [(0, 8), (8, 17), (17, 25), (25, 33)]
        histograms = [np.tile(cells[:, a:b].ravel(), 3) for a, b in spans]
        return np.concatenate([np.zeros(40), *histograms, np.zeros(5)])[None]

    mirror = row(grey[:, ::-1].copy(), flow[..., ::-1] * np.float32([[[-1]], [[1]]]))
    assert np.allclose(placed_tracks.mirrored_tracks(row(grey, flow)), mirror, atol=1e-3)
    assert not np.allclose(row(grey, flow), mirror, atol=0.02)
    signs = placed_tracks.mirrored_tracks(np.ones((1, 441)))[0]
    assert np.flatnonzero(signs < 0).tolist() == [*range(10, 40, 2), 436]


def test_left_out_scores_are_those_of_really_leaving_out():
    points, classes = np.random.default_rng(0).normal(size=(9, 4)), np.repeat([0, 1, 2], [2, 3, 4])
    kernel, rest = points @ points.T, slice(1, None)
    _, left_out = fusion.ridge_regression(kernel, classes, 0.5)
    penalty = np.diag(0.5 * np.array([2, 3, 4])[classes] / 3)
    refitted = np.linalg.solve((kernel + penalty)[rest, rest], np.eye(3)[classes][rest] - 1 / 3)
    assert np.allclose(left_out[0], kernel[0, rest] @ refitted)


def test_a_direction_of_negative_eigenvalue_plays_no_part_in_a_score():
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4))).Q
    coefficients, _ = fusion.ridge_regression(axes * [3, 2, 1, -1] @ axes.T, np.arange(4) % 2, 1)
    assert np.allclose(axes[:, 3] @ coefficients, 0)
    assert np.abs(axes[:, :3].T @ coefficients).min() > 0.001


def test_a_large_class_does_not_win_a_clip_that_is_between_two():
    points, classes = np.array([[1.0]] * 9 + [[-1.0]]), np.array([0] * 9 + [1])
    kernel = fusion.gaussian_kernel(np.vstack([points, [[0.0]]]), points, points)
    coefficients, _ = fusion.ridge_regression(kernel[:-1], classes, 1)
    assert np.allclose(kernel[-1] @ coefficients, 0)


def test_centring_a_kernel_is_centring_its_points():
    known, new = np.split(np.random.default_rng(0).normal(3, size=(8, 2)), [5])
    kernel = fusion.centred(new @ known.T, (known @ known.T).mean(axis=0))
    assert np.allclose(kernel, (new - known.mean(axis=0)) @ (known - known.mean(axis=0)).T)


def test_the_part_that_knows_gets_the_weight_when_there_is_evidence():
    def shares(classes):
        knows, *noise = np.random.default_rng(0).normal(0, 0.3, (3, len(classes), 4))
        return fusion.fusion_weights(np.array([knows + 0.4 * np.eye(4)[classes], *noise]), classes)

    assert shares(np.arange(200) % 4)[0] > 0.8
    assert np.allclose(shares(np.arange(4)), 1 / 3)


@pytest.fixture(scope="module")
def samples():
    """Two clips that sway across, two that sway down, and one more of each."""
    method = make_method("dancer", "smoke")
    ways = [False, False, True, True, False, True]
    return [method.extract(Frames(swaying(down=way, seed=2 * k))) for k, way in enumerate(ways)]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"fusion": "equal"},
        {"mirror": False, "places": False},
        *({"use": part} for part in PARTS if part not in ("rhythm", "timing")),
    ],
)
def test_two_clips_of_a_class_are_enough(samples, settings):
    model = make_method("dancer", "smoke", **settings).estimator.fit(samples[:4], list("aabb"))
    assert model.predict(samples[4:]).tolist() == ["a", "b"]
    assert model.decision_function(samples[4:]).shape == (2,)
    assert scores_and_similarity(model, samples[:4])[1].argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert model[-1].shares_.sum() == pytest.approx(1)


def test_rhythm_takes_over_where_only_rhythm_tells_the_classes_apart(samples):
    rng, time = np.random.default_rng(0), np.arange(80)[:, None]

    def clip(label):
        phases = rng.uniform(0, 6) + np.arange(6) * (1 + label)
        cells = rng.random((80, 5, 4, 3))
        return bundle(tracks=samples[0]["tracks"], cells=cells, steps=np.sin(time / 2 + phases))

    labels = np.arange(24) % 3
    model = make_method("dancer", "smoke").estimator.fit(list(map(clip, labels)), labels)
    assert PARTS[model[-1].shares_.argmax()] == "rhythm"
    assert model.predict(list(map(clip, labels))).tolist() == labels.tolist()


def test_a_mirror_image_scores_the_same(samples):
    model = make_method("dancer", "smoke").estimator.fit(samples[:4], list("aabb"))
    clip = samples[4]
    tracks = placed_tracks.mirrored_tracks(clip["tracks"])
    mirror = bundle(tracks=tracks, cells=speeds.mirrored_cells(clip["cells"]), steps=clip["steps"])
    assert np.allclose(*model.decision_function([clip, mirror]), atol=1e-4)


def test_a_short_still_clip_of_a_benchmark_is_scored_and_a_users_is_refused(samples):
    method, still = make_method("dancer", "smoke"), Frames(swaying(1).repeat(15, axis=0))
    empty = method.extract(StoredFrames(still))
    assert len(empty["tracks"]) == 0
    for training in ([*samples[:3], empty], [empty] * 4):
        model = method.estimator.fit(training, list("aabb"))
        assert np.isfinite(model.decision_function([empty, samples[0]])).all()
    with pytest.raises(UnusableRecording, match="too short"):
        method.extract(still)


def test_joined_pieces_are_as_long_as_the_whole_and_keep_few_tracks(samples):
    joined = make_method("dancer", "smoke", tracks=7).stages[0].joined(samples[:2], 29)
    assert [len(joined[field]) for field in ("tracks", "cells", "steps")] == [7, 58, 58]


def test_it_shares_the_trajectories_of_dt_sum_and_shows_each_part():
    [stage] = make_method("dancer", "smoke").stages
    assert stage.parts[0] == make_method("dt-sum", "smoke").stages
    marks = {name for panel in stage.show(Frames(swaying())) for name in panel.lines}
    assert marks >= {"tracks", "box", "bands"}


@pytest.mark.parametrize("setting", [{"use": "tracks+smell"}, {"fusion": "vote"}, {"ridge": 0.0}])
def test_a_senseless_setting_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        make_method("dancer", "smoke", **setting)


def test_the_front_door_lists_bundles_whose_fields_differ_in_size(swings, cache):
    X, _, _ = mb.features(swings, "dancer", profile="smoke", settings={"tracks": 10**5})
    assert len({len(each["tracks"]) for each in X}) > 1


def test_a_saved_model_gives_the_same_answers(swings, cache, tmp_path):
    model, clip = mb.train(swings, "dancer", profile="smoke"), swings / "up down" / "take 1.MOV"
    model.save(tmp_path / "swings.model")
    answer = mb.load(tmp_path / "swings.model").predict(clip)
    assert answer.ranking == model.predict(clip).ranking
    assert answer.ranking[0][0] == "up down"
