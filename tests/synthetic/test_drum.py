from dataclasses import replace

import numpy as np
import pytest

from motionbook.datasets.circle_dances import load
from motionbook.datasets.soundtrack import WithSoundtrack
from motionbook.video.base import Excerpt, Frames
from motionbook.video.read import VideoFile
from motionbook.video.sound import RATE, sound_of
from motionbook.video.write import write_video


def test_dances_that_share_a_meter_sound_the_same():
    scenes = {r.label: r.truth for r in load("quick", 100)}
    # Cycles of one length put the same seed at the same place in the bar.
    heron, magpie, hare = (
        WithSoundtrack(replace(scenes["heron"], dance=scenes[name].dance)).drumming()
        for name in ("heron", "magpie", "hare")
    )
    assert np.array_equal(heron, magpie)
    assert np.corrcoef(heron, hare)[0, 1] < 0.7


def test_dances_that_share_a_meter_share_their_rate_of_beats():
    rates = {}
    for recording in load("quick", 100):
        dance = recording.truth.dance
        pulses, unit = np.mean([move.pulses for move in dance.moves]), np.gcd.reduce(dance.meter)
        assert rates.setdefault(tuple(dance.meter // unit), pulses / unit) == pulses / unit
    assert len(rates) == 9


def test_the_file_holds_the_frames_and_the_sound_in_step():
    video = load("smoke", 100)[0].video
    heard, played = sound_of(VideoFile(video.file())), video.drumming()
    assert len(heard) == pytest.approx(4 * RATE, abs=1100)
    assert np.corrcoef(heard[: 3 * RATE], played[: 3 * RATE])[0, 1] > 0.95
    assert np.array_equal(list(VideoFile(video.file())), list(video))
    assert np.array_equal(sound_of(Excerpt(video, 25, 50)), heard[RATE : 2 * RATE])
    assert np.array_equal(sound_of(video, seconds=1), heard[:RATE])


def test_a_video_without_a_track_has_no_samples(tmp_path):
    frames = Frames(np.zeros((3, 16, 16), np.uint8))
    write_video(tmp_path / "silent.mp4", frames)
    assert sound_of(frames).size == sound_of(VideoFile(tmp_path / "silent.mp4")).size == 0
