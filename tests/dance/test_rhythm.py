import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from motionbook.dance.rhythm_cycle import pattern_period, split_cycles
from motionbook.dance.rhythm_matching import (
    class_weights,
    correlations,
    similarities,
    sliding_windows,
    stretch_grid,
    stretched_windows,
)
from motionbook.dance.rhythm_signals import SIGNALS, normalise, step_signals
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods import kernels
from motionbook.methods.registry import make_method
from motionbook.video.base import Frames


def pattern(dance, tempo=1.0, start=0.0, rising=0.0, frames=400):
    """Two signals that repeat every 60 / tempo frames, in a shape that `dance` seeds."""
    shape = gaussian_filter1d(np.random.default_rng(dance).normal(size=(2, 60)), 2, mode="wrap")
    clock = start + np.cumsum(tempo * np.linspace(1, 1 + rising, frames))
    return np.column_stack([np.interp(clock, np.arange(60), s, period=60) for s in shape])


def swaying(pan):
    """A patterned block whose top half sways and whose lower half bobs, and their velocities."""
    rng, time = np.random.default_rng(0), np.arange(90)
    wall, block = (128 + 500 * gaussian_filter(rng.normal(size=(72, 300)), 1.5) for _ in "ab")
    sway, bob = 3 * np.sin(time / 4), 2 * np.sin(time / 3)
    frames = []
    for t in time:
        frame = cv2.getRectSubPix(wall.astype("f"), (96, 72), (50 + pan * t, 35.5))
        frame[12:36, 36:60] = cv2.getRectSubPix(
            block.astype("f"), (24, 24), (50 + pan * t - sway[t], 30)
        )
        frame[36:60, 36:60] = cv2.getRectSubPix(
            block.astype("f"), (24, 24), (150 + pan * t, 30 + bob[t])
        )
        frames.append(frame.clip(0, 255).astype(np.uint8))
    return frames, np.abs(np.diff(sway)), np.diff(bob)


@pytest.mark.parametrize("pan", [0.0, 0.8])
def test_signals_follow_each_part_whatever_the_camera_does(pan):
    frames, sideways, upwards = swaying(pan)
    signals = dict(zip(SIGNALS, step_signals(frames).T))
    for name, truth in [("shoulders, sideways", sideways), ("legs, upwards", upwards)]:
        assert np.corrcoef(signals[name][15:], truth[15:])[0, 1] > 0.9
        assert signals[name][15:].std() == pytest.approx(truth[15:].std(), rel=0.35)


def test_normalising_removes_scale_and_trend():
    signals = pattern(1)
    drifting = 50 * signals + np.linspace(0, 30, 400)[:, None]
    assert np.abs(normalise(drifting) - normalise(signals))[60:-60].max() < 0.05
    assert not normalise(np.zeros((30, 2))).any()


def test_the_best_stretch_is_the_ratio_of_tempos():
    slow, fast, grid = pattern(1), pattern(1, tempo=1.5, start=17), stretch_grid(1.9)
    scores = correlations(stretched_windows(slow, 100, grid), sliding_windows(fast, 100))
    assert grid[scores.max(axis=2).argmax(axis=1)] == pytest.approx(1.5, rel=0.02)


@pytest.mark.parametrize("change", [{"start": 23}, {"tempo": 1.5}, {"tempo": 0.6}, {"rising": 0.5}])
def test_a_dance_matches_itself_at_any_tempo_and_start(change):
    known = [normalise(pattern(dance)) for dance in range(5)]
    [scores] = similarities([normalise(pattern(3, **change))], known, 100, 1.9)
    assert scores[3] > 0.9
    assert np.delete(scores, 3).max() < 0.75


def test_narrow_stretches_miss_a_faster_dance():
    assert similarities([normalise(pattern(3, 1.5))], [normalise(pattern(3))], 100, 1.2) < 0.6


def test_clips_shorter_than_the_window_are_still_named():
    train = [pattern(0), pattern(1, frames=20), pattern(1), pattern(2)]
    model = make_method("rhythm", "smoke").estimator.fit(train, list("abbc"))
    assert list(model.predict([pattern(2, start=9, frames=70), pattern(0, 1.2)])) == ["c", "a"]


def test_a_clip_that_resembles_every_class_counts_for_less():
    similarity = np.array([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]])
    weights = class_weights(similarity, np.arange(3))
    assert weights == pytest.approx(np.linalg.inv(similarity + 0.2 * np.eye(3)))
    assert (np.array([0.72, 0.7, 0.55]) @ weights).argmax() == 1


def test_weights_stay_bounded_when_similarities_are_no_dot_products():
    assert np.abs(class_weights(np.array([[1, 1.2], [1.2, 1]]), np.arange(2))).max() <= 1 / 0.2


def test_folding_recovers_one_cycle_from_noise():
    clean = pattern(4, tempo=60 / 47.5)
    noisy = normalise(clean + np.random.default_rng(0).normal(0, 0.2, clean.shape))
    period = pattern_period(noisy)
    assert period == pytest.approx(47.5, abs=0.3)
    folded, truth = (
        split_cycles(noisy, period).mean(axis=0),
        split_cycles(normalise(clean), 47.5)[3],
    )
    assert np.corrcoef(folded.ravel(), truth.ravel())[0, 1] > 0.95
    assert pattern_period(np.zeros((50, 2))) == 50


@pytest.mark.parametrize("name", ["rhythm", "rhythm-audio"])
def test_still_and_short_clips_are_refused(name):
    method, frames = make_method(name, "smoke"), swaying(0.0)[0]
    with pytest.raises(UnusableRecording, match="nothing moves"):
        method.extract(Frames([frames[0]] * 40))
    for count in (1, 10):
        with pytest.raises(UnusableRecording, match="too short"):
            method.extract(Frames(frames[:count]))


@pytest.mark.parametrize("setting", [{"window": 1}, {"stretch": 0.5}, {"use": "smell"}])
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(InputError, match="must be"):
        make_method("rhythm-audio", "smoke", **setting).estimator.fit([np.ones((50, 8))], ["a"])


def test_similarities_do_not_depend_on_how_clips_are_grouped(monkeypatch):
    rng = np.random.default_rng(0)
    clips = [rng.normal(size=(frames, 3)) for frames in (12, 70, 20, 45, 21)]
    alone = [[similarities([a], [b], 20, 1.5)[0, 0] for b in clips] for a in clips]
    monkeypatch.setattr("motionbook.dance.rhythm_matching._SHIFTS_AT_ONCE", 27)
    assert similarities(clips, clips, 20, 1.5) == pytest.approx(np.array(alone), abs=1e-6)


@pytest.mark.parametrize(
    ("train", "test", "window", "matched"),
    [
        ([3, 0, 2], [1], 20, []),
        ([3, 0, 2], [4, 1], 20, [(1, 3)]),
        ([4, 0], [1], 20, [(2, 2), (1, 2)]),
        ([3, 0, 2], [1], 16, [(3, 3), (1, 3)]),
    ],
)
def test_a_fold_matches_only_what_an_earlier_fit_did_not(monkeypatch, train, test, window, matched):
    clips, asked = np.random.default_rng(0).normal(size=(5, 60, 2)), []

    def fold():
        kernel = kernels.RhythmKernel(window)
        return np.vstack([kernel.fit_transform(clips[train]), kernel.transform(clips[test])])

    def watched(first, second, **settings):
        asked.append((len(first), len(second)))
        return similarities(first, second, **settings)

    alone = fold()
    with kernels.keeping_matches({}) as matches:
        kernels.RhythmKernel(20).fit_transform(clips[:4])
    monkeypatch.setattr(kernels, "similarities", watched)
    with kernels.keeping_matches(matches):
        assert fold() == pytest.approx(alone, abs=1e-6)
    assert asked == matched
    assert len(matches) == 1
