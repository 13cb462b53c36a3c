"""The steps of ``walker``, on figures whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from motionbook.datasets import shadow_walks
from motionbook.errors import InputError
from motionbook.gait.body import heading, off_the_floor, steady_align, whole_bodies
from motionbook.gait.classify import FisherCentroids, NearestNeighbour
from motionbook.gait.edges import edge_energy
from motionbook.gait.parts import PartVote
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.swing import harmonics, step_rate, swing_images
from motionbook.methods.gait import one_pass
from motionbook.methods.registry import make_method
from motionbook.video.base import Frames


def bodies(direction):
    scene = shadow_walks.load("smoke", 100, both_ways=False, camera_height=2)[0].truth
    scene = replace(scene, site=replace(scene.site, direction=direction))
    return [Silhouette.of(body) for body, _ in scene.masks()], scene.gait.cadence


def test_a_bar_has_one_unit_of_edge_on_each_side():
    bar = np.zeros((3, 20, 30))
    bar[..., 10:20] = 1
    assert edge_energy(bar)[:, 10].sum(axis=1) == pytest.approx([1, 0, 0, 0, 0, 0] * 2, abs=0.01)


def test_harmonics_recover_a_pixels_beat():
    time = np.arange(47)[:, None, None] / 25
    found = harmonics(0.5 + 0.3 * np.cos(2 * np.pi * 1.8 * time + 1), 1.8)
    assert found.ravel() == pytest.approx([0, 0.3 * np.exp(1j), 0], abs=1e-9)


@pytest.mark.parametrize("direction", [0.0, 90.0])
def test_the_pace_is_found_side_on_and_head_on(direction):
    walk, cadence = bodies(direction)
    found = whole_bodies(one_pass(walk))
    assert step_rate(steady_align(found)) == pytest.approx(cadence, rel=0.05)
    assert sum(body.area for body in found) > 0.9 * sum(body.area for body in walk)
    assert heading(found) == -heading(found[::-1])


def test_swing_does_not_depend_on_where_the_clip_starts():
    walk, cadence = bodies(0.0)
    aligned = steady_align(walk)
    first, later = (swing_images(aligned[start : start + 70], cadence) for start in (0, 6))
    assert np.corrcoef(first.ravel(), later.ravel())[0, 1] > 0.9


def test_a_frame_that_loses_its_head_keeps_its_scale():
    walk, _ = bodies(0.0)
    crop = walk[30].crop
    crop[: len(crop) // 5] = 0
    whole, damaged = (
        steady_align(walk),
        steady_align([*walk[:30], walk[30].replaced(crop), *walk[31:]]),
    )
    assert damaged[30, :9].max() == 0
    assert damaged[30, 20:].sum() == pytest.approx(whole[30, 20:].sum(), rel=0.15)


def test_what_lies_on_the_floor_is_cut_from_the_feet():
    mask = np.zeros((70, 90), bool)
    mask[5:65, 10:20] = mask[61:65, 20:80] = True
    _, _, width, height = off_the_floor(Silhouette.of(mask)).box
    assert width < 18 and height == 60


def signatures(seed):
    people = np.random.default_rng(0).normal(size=(4, 17, 16, 12))
    noise = np.random.default_rng(seed).normal(size=(12, 17, 16, 12))
    return people.repeat(3, axis=0) + noise, np.arange(12) // 3


def test_someone_elses_coat_is_outvoted():
    (taught, labels), (tested, _) = signatures(1), signatures(2)
    tested[:, :12, 4:10] = np.roll(tested, 3, axis=0)[:, :12, 4:10]
    assert (PartVote().fit(taught, labels).predict(tested) == labels).all()
    assert not (PartVote("trunk").fit(taught, labels).predict(tested) == labels).any()
    with pytest.raises(InputError, match="parts must be some of"):
        PartVote("arms").fit(taught, labels)


@pytest.mark.parametrize("estimator", [PartVote(), FisherCentroids(), NearestNeighbour()])
def test_a_training_sample_is_most_like_itself(estimator):
    taught, labels = signatures(1)
    _, similarity = estimator.fit(taught, labels).scores_and_similarity(taught)
    assert (similarity.argmax(axis=1) == np.arange(12)).all()


def test_the_control_does_not_see_the_walker():
    scene = np.random.default_rng(0).integers(256, size=(48, 64), dtype=np.uint8)
    clip = np.array([scene] * 30)
    for time, frame in enumerate(clip):
        frame[10:40, 2 * time : 2 * time + 8] = 0
    control = make_method("background-only", "smoke")
    assert (control.extract(Frames(clip)) == control.extract(Frames([scene] * 30))).all()
