import json

import numpy as np
import pytest

from motionbook.benchmark.protocols import make_folds
from motionbook.datasets import mocap_dances, mocap_walks, street_dances
from motionbook.errors import InputError, UnusableRecording
from motionbook.synthetic.capture import T_POSE, Take
from motionbook.synthetic.retarget import bone_lengths, measured_build, resample, retarget
from motionbook.synthetic.skeleton import (
    ANKLE,
    ELBOW,
    HEAD,
    HIP,
    KNEE,
    PARENT,
    PELVIS,
    TOE,
    UP,
    WRIST,
    Build,
    unit,
)
from motionbook.synthetic.walking import Gait, walk


@pytest.fixture
def motion():
    rng = np.random.default_rng(100)
    return walk(rng, Gait.draw(rng), Build(), 4, 25)


def test_retargeting_undoes_a_change_of_unit_and_floor(motion):
    restored = retarget(100 * motion + [0, 0, 37], Build(), 25)
    assert np.abs(np.delete(restored - motion, HEAD, axis=1)).max() < 0.02


def test_retargeting_gives_the_new_build(motion):
    build = Build(leg=0.95, trunk=0.5, arm=0.6)
    joints = retarget(motion, build, 25)
    assert np.allclose(bone_lengths(joints), build.bones)
    assert measured_build(joints) == build


def test_resampling_keeps_speed():
    times = np.arange(240) / 120
    joints = resample(times[:, None, None] * np.ones((17, 3)), times, 25, smoothing=0.035)
    assert np.allclose(np.diff(joints[5:-5], axis=0), 1 / 25)


@pytest.mark.parametrize("suffix", [".bvh", ".json", ".csv"])
def test_a_take_is_named_by_content_and_refused_when_damaged(tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        path.write_text("<html>Not found</html>")
    assert repr(Take.of(paths[0])) == repr(Take.of(paths[1]))
    with pytest.raises(UnusableRecording, match="is damaged"):
        Take.of(paths[0]).joints(25)


def avatar_take(tmp_path, **turns):
    """One second in which the hips rise by a metre, and the named bones hold these quaternions."""
    bones = {name: turns.get(name, [0, 0, 0, 1]) * 60 for name in ["hips", *T_POSE]}
    hips = [value for frame in range(60) for value in (0, 0.8 + frame / 60, 0)]
    (tmp_path / "take.json").write_text(json.dumps({"fps": 60, "bones": bones, "hips": hips}))
    return Take.of(tmp_path / "take.json").joints(25)


def test_an_avatar_at_rest_stands_in_a_t_and_keeps_time(tmp_path):
    joints = avatar_take(tmp_path)
    pose = joints[0] - joints[0, PELVIS]
    left = pose[HIP[0]] / 0.08
    assert np.allclose(pose[WRIST[0]], 0.54 * left + 0.41 * UP)
    assert np.allclose(pose[TOE[0]] - pose[ANKLE[0]], 0.14 * np.cross(left, UP) - 0.04 * UP)
    assert np.allclose(np.diff(joints[5:-5, PELVIS], axis=0), UP / 25)


def test_a_bone_turns_in_its_parents_frame(tmp_path):
    half = np.sqrt(0.5)
    lowered, bent = [0, 0, half, half], [0, -half, 0, half]
    pose = avatar_take(tmp_path, leftUpperArm=lowered, leftLowerArm=bent)[0]
    ahead = np.cross(pose[HIP[0]] - pose[HIP[1]], UP) / 0.16
    assert np.allclose(pose[ELBOW[0]] - pose[PARENT[ELBOW[0]]], -0.22 * UP)
    assert np.allclose(pose[WRIST[0]] - pose[ELBOW[0]], 0.21 * ahead)


def test_a_missing_file_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    with pytest.raises(InputError, match="data fetch mocap-walks"):
        mocap_walks.load("smoke", 100)


def test_every_class_of_dance_has_one_length_and_stands_on_the_ground(real_data):
    real_data("mocap-dances")
    recordings = mocap_dances.load("quick", 100)
    assert len({r.name for r in recordings}) == 38
    assert len({r.group for r in recordings}) == 36
    for recording in {r.label: r for r in recordings}.values():
        joints = recording.truth.joints()
        assert joints.shape == (250, 17, 3)
        assert 0 < np.median(joints[:, TOE, 2].min(axis=1)) < 0.07
        assert np.median(joints[:, HEAD, 2]) > 1.1
    assert len(mocap_dances.load("quick", 100, classes="cha-cha,rumba")) == 15


def test_street_dancers_stand_upright_and_bend_their_knees_forwards(real_data):
    real_data("street-dances")
    recordings = street_dances.load("quick", 100)
    assert len({r.name for r in recordings}) == 190
    assert len({r.group for r in recordings}) == 28
    knees_ahead = []
    for recording in {r.label: r for r in recordings}.values():
        joints = recording.truth.joints()
        ahead = np.cross(joints[:, HIP[0]] - joints[:, HIP[1]], UP)
        bend = joints[:, KNEE[0]] - (joints[:, HIP[0]] + joints[:, ANKLE[0]]) / 2
        knees_ahead.append(np.sum(bend * unit(ahead), axis=1))
        assert joints.shape == (162, 17, 3)
        assert 0 < np.median(joints[:, TOE, 2].min(axis=1)) < 0.1
        assert np.median(joints[:, HEAD, 2]) > 1.1
    assert np.mean(knees_ahead) > 0.04


@pytest.mark.parametrize("profile", ["smoke", "quick"])
@pytest.mark.parametrize("protocol", ["three-fold", "new-choreography"])
def test_every_street_dance_is_tested_once(real_data, profile, protocol):
    real_data("street-dances")
    recordings = street_dances.load(profile, 100)
    tested = [index for fold in make_folds(recordings, protocol) for index in fold.test]
    assert sorted(tested) == list(range(len(recordings)))


def test_captured_people_walk_forwards_in_view(real_data):
    real_data("mocap-walks")
    for recording in mocap_walks.load("smoke", 100)[::3]:
        scene = recording.truth
        joints = scene.motion()
        assert joints[-1, PELVIS, 0] - joints[0, PELVIS, 0] > 2
        assert (joints[:, KNEE, 0] - joints[:, ANKLE, 0]).mean() > 0
        assert 24 < scene.cycle_length < 36
        seen = np.any([body | shadow for body, shadow in scene.masks()], axis=0)
        assert 0 < seen[1:-1, 1:-1].sum() == seen.sum()
