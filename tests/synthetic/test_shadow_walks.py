from itertools import islice

import cv2
import numpy as np
import pytest

from motionbook.datasets.shadow_walks import load
from motionbook.errors import InputError
from motionbook.synthetic.shadow_walk import empty_scene
from motionbook.synthetic.skeleton import ANKLE, HEAD, TOE, TOE_HEIGHT


def scenes(profile="smoke", **conditions):
    return [recording.truth for recording in load(profile, 100, **conditions)]


def test_twelve_people_walk_three_times_in_two_sessions_either_way():
    recordings = load("quick", 100)
    assert len({r.name for r in recordings}) == 72
    assert len({(r.label, r.session) for r in recordings}) == 24
    assert len({r.truth.sun for r in recordings}) == 72
    assert 20 < sum(r.truth.heading > 1 for r in recordings) < 52
    assert all(abs(scene.heading) < 0.1 for scene in scenes(both_ways=False))


def test_planted_feet_do_not_slide():
    for scene in scenes()[::3]:
        toes = scene.joints()[:, TOE]
        down = np.abs(toes[..., 2] - TOE_HEIGHT) < 1e-6
        planted = down[1:] & down[:-1]
        assert planted.mean() > 0.3
        assert np.linalg.norm(np.diff(toes, axis=0), axis=-1)[planted].max() < 1e-3


def test_the_cycle_length_is_the_period_of_the_legs():
    scene = scenes()[0]
    lead = np.diff(scene.motion()[:, ANKLE, 0]).ravel()
    passes = np.flatnonzero((lead[:-1] < 0) & (lead[1:] >= 0))
    assert np.diff(passes).mean() == pytest.approx(scene.cycle_length, abs=0.6)


def test_the_masks_are_where_the_picture_changes():
    scene = scenes(height=360)[0]
    frame, (body, shadow) = next(islice(zip(scene.frames(), scene.masks()), 40, None))
    ratio = frame.mean(axis=-1) / empty_scene(scene.site).mean(axis=-1)
    assert not (body & shadow).any()
    assert np.median(ratio[shadow]) / np.median(ratio) == pytest.approx(
        1 - scene.sun.darkness, abs=0.08
    )
    away = cv2.dilate((body | shadow).astype(np.uint8), np.ones((9, 9))) == 0
    assert np.abs(frame[away] - np.median(ratio) * empty_scene(scene.site)[away]).max() < 20
    x, y = scene.camera.project(scene.joints()[40, HEAD]).round().astype(int)
    assert body[y, x]


def test_the_true_geometry_stands_the_shadow_up():
    scene = scenes(height=360, sun_spread=0)[0]
    y, x = np.nonzero(next(islice(scene.masks(), 40, None))[1])
    _, up = cv2.perspectiveTransform(np.column_stack([x, y])[None] * 1.0, scene.upright)[0].T
    assert up.max() == pytest.approx(scene.joints()[40, HEAD, 2] + 0.15, abs=0.1)
    ends = cv2.perspectiveTransform(scene.feet_line[None], scene.upright)[0]
    assert np.allclose(ends, [[-3, 0], [3, 0]])


@pytest.mark.parametrize(
    "conditions",
    [
        *({"sun_azimuth": azimuth, "sun_elevation": 20} for azimuth in (0, 90, 180, 270)),
        {"camera_height": 2, "hours": 5, "coat": True, "bag": True},
        {"camera_height": 30, "turn": 50},
    ],
)
def test_walker_and_shadow_are_wholly_in_view(conditions):
    for scene in scenes(people=1, walks=2, **conditions)[2:]:
        seen = np.any([body | shadow for body, shadow in scene.masks()], axis=0)
        assert 0 < seen[1:-1, 1:-1].sum() == seen.sum()


def test_the_shadow_falls_towards_the_camera_at_azimuth_zero():
    for azimuth, sign in [(0, 1), (180, -1)]:
        scene = scenes(sun_azimuth=azimuth, direction=0)[0]
        rows = np.nonzero(next(scene.masks())[1])[0]
        assert np.sign(rows.mean() - scene.feet_line[0, 1]) == sign


def test_clones_differ_only_in_what_is_drawn_for_each_walk():
    clones = scenes("quick", clones=True)
    assert len({(scene.build, scene.costume) for scene in clones}) == 1
    for group, related in [(clones, False), (scenes("quick"), True)]:
        cadence = np.reshape([scene.gait.cadence for scene in group], (12, 6))
        assert (cadence.mean(axis=1).std() > cadence.std(axis=1).mean()) == related


def test_a_fixed_sun_belongs_to_a_person_and_session():
    assert len({scene.sun for scene in scenes("quick", fixed_sun=True)}) == 24


@pytest.mark.parametrize("change", [{"coat": True}, {"bag": True}, {"hours": 2}, {"turn": 30}])
def test_a_covariate_changes_the_second_session_alone(change):
    for plain, changed in zip(load("smoke", 100), load("smoke", 100, people=5, **change)):
        assert (plain.video.digest() == changed.video.digest()) == (plain.session == "1")


@pytest.mark.parametrize(
    "condition", [{"people": 101}, {"walks": 1.5}, {"coat": "no"}, {"turn": 80}, {"height": 0}]
)
def test_a_bad_condition_is_refused(condition):
    with pytest.raises(InputError, match=f"{next(iter(condition))} must be"):
        load("quick", 100, **condition)


def test_camera_motion_is_the_sway_in_pixels():
    offsets = [
        camera.project(np.zeros(3)) - scene.camera.project(np.zeros(3))
        for scene in scenes(camera_motion=4)
        for camera in scene.cameras(100)
    ]
    assert np.std(offsets, axis=0) == pytest.approx(4, rel=0.2)
