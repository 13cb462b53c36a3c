from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from motionbook.dance.meter import is_silent, onset_signals
from motionbook.datasets.circle_dances import load
from motionbook.datasets.soundtrack import WithSoundtrack
from motionbook.errors import remarks_made
from motionbook.methods.registry import make_method
from motionbook.video.base import Frames
from motionbook.video.conform import conform
from motionbook.video.read import VideoFile
from motionbook.video.sound import RATE, add_sound

SCENES = {recording.label: recording.truth for recording in load("quick", 100)}


def clip(dance, take, steps=0, heard=True):
    """Signals (250, 8): a dance's real drumming, and made-up motion that `steps` seeds."""
    scene = replace(SCENES[dance], seed=(100, f"{dance} {take}"), seconds=10.0)
    onsets = onset_signals(WithSoundtrack(scene).drumming(), RATE, 250, 25)
    motion = np.resize(np.random.default_rng(steps).normal(size=(50, 6)), (250, 6))
    return np.hstack([motion, onsets * heard])


def estimator(**settings):
    return make_method("rhythm-audio", "smoke", **settings).estimator


def test_onsets_fall_on_the_strokes_and_in_their_band():
    time = np.arange(3 * RATE) / RATE
    samples = sum(
        (time > at) * np.exp(-20 * np.abs(time - at)) * np.sin(2 * np.pi * hertz * (time - at))
        for at, hertz in [(1.02, 80), (2.02, 900)]
    )
    onsets = onset_signals(samples, RATE, 100, 25)
    assert list(onsets.argmax(axis=0)) == [25, 50]
    assert not onsets[75:].any()


def test_silence():
    noise = np.random.default_rng(0).normal(size=RATE)
    assert is_silent(noise[:0], RATE)
    assert is_silent(0.2 + 1e-5 * noise, RATE)
    assert not is_silent(0.01 * noise, RATE)


def score(dances, takes):
    train = [(clip(dance, take), dance) for dance in dances for take in range(3)]
    test = [(clip(dance, take), dance) for dance in dances for take in range(3, 3 + takes)]
    answers = estimator(use="sound").fit(*zip(*train)).predict([sample for sample, _ in test])
    return int(sum(answer == dance for answer, (_, dance) in zip(answers, test))), len(test)


def test_sound_tells_meters_apart():
    correct, total = score(["hare", "heron", "mill-wheel", "pajduska"], 5)
    assert correct >= 0.85 * total


def test_sound_cannot_tell_dances_that_share_a_meter():
    correct, total = score(["bufchansko", "hasaposerviko", "heron", "magpie"], 15)
    assert binomtest(correct, total, 1 / 4, alternative="greater").pvalue > 0.01


def test_sound_settles_the_meter_and_motion_the_rest():
    dances = {"hare": 1, "heron": 1, "magpie": 2}
    train = [
        (clip(dance, take, steps), dance) for dance, steps in dances.items() for take in (0, 1)
    ]
    test = [clip(dance, 2, steps) for dance, steps in dances.items()]
    assert list(estimator().fit(*zip(*train)).predict(test)) == list(dances)
    assert list(estimator(use="motion").fit(*zip(*train)).predict(test)) != list(dances)


@pytest.mark.parametrize("use", ["both", "sound"])
def test_a_silent_clip_falls_back_to_motion(use):
    train, silent = [clip("hare", 0, 1), clip("heron", 0, 2)], clip("heron", 1, 2, heard=False)
    model, deaf = (estimator(use=u).fit(train, ["hare", "heron"]) for u in (use, "motion"))
    assert np.array_equal(model.decision_function([silent]), deaf.decision_function([silent]))


def test_a_class_that_was_never_heard_is_not_ruled_out():
    train = [clip("hare", 0, 1), clip("heron", 0, 2, heard=False)]
    model = estimator().fit(train, ["hare", "heron"])
    assert list(model.predict([clip("hare", 1, 2)])) == ["heron"]
    with remarks_made() as remarks:
        estimator().fit(train[1:] * 2, ["hare", "heron"]).predict(train[:1])
    assert "training recordings were silent" in remarks[0]


def test_the_extractor_hears_a_file_and_not_a_mute_one(tmp_path):
    video, method = load("smoke", 100)[0].video, make_method("rhythm-audio", "smoke")
    add_sound(video.file(), np.zeros(4 * RATE), tmp_path / "mute.mp4")
    heard = method.extract(VideoFile(video.file()))
    assert heard[:, 6:].any()
    for silent in (
        VideoFile(tmp_path / "mute.mp4"),
        Frames(list(conform(video, method.stages[0].side))),
    ):
        with remarks_made() as remarks:
            signals = method.extract(silent)
        assert remarks == ["silent, so motion alone decides"]
        assert np.array_equal(signals[:, :6], heard[:, :6])
        assert not signals[:, 6:].any()
