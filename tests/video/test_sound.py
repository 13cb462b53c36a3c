import numpy as np
import pytest

from encoding import beep, encode, swinging
from motionbook.video.base import Span
from motionbook.video.read import open_video
from motionbook.video.sound import RATE, sound_of

CLIP = list(swinging("across", seconds=4))


def onsets(video):
    loud = np.flatnonzero(np.abs(sound_of(video)) > 0.1) / RATE
    return loud[np.diff(loud, prepend=-1) > 0.5].tolist()


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_sound_that_starts_late_is_in_its_place_and_in_a_range_too(tmp_path, name):
    video = open_video(encode(tmp_path / name, CLIP, sound=beep(3, start=1), gop=12))
    assert onsets(video) == pytest.approx([3], abs=0.03)
    assert onsets(Span(video, 2.4, 3.6)) == pytest.approx([0.6], abs=0.03)
    assert len(sound_of(Span(video, 2.4, 3.6))) == 1.2 * RATE


def test_stereo_then_surround(tmp_path):
    first = encode(tmp_path / "a.ts", CLIP, sound=beep(1, layout="stereo", codec="ac3"))
    second = encode(tmp_path / "b.ts", CLIP, sound=beep(2, layout="5.1(side)", codec="ac3"))
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert onsets(open_video(tmp_path / "both.ts")) == pytest.approx([1, 6], abs=0.05)


def test_sound_that_cannot_be_decoded_gives_its_cause(tmp_path):
    path = encode(tmp_path / "a.mkv", CLIP, sound=beep(1))
    path.write_bytes(path.read_bytes().replace(b"A_AAC", b"A_XYZ"))
    video = open_video(path)
    assert sound_of(video).size == 0
    assert video.remarks == ["FFmpeg has no decoder for the sound's codec"]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("late", [0, 2])
def test_the_first_frame_has_the_time_that_a_player_shows(tmp_path, name, late):
    times = late + np.arange(50) / 25
    video = open_video(encode(tmp_path / name, CLIP[:50], times=times, sound=beep(3), gop=12))
    assert video.start_time == pytest.approx(late, abs=0.03)
    assert onsets(video) == pytest.approx([3 - late], abs=0.03)


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.avi", "a.h264"])
def test_a_player_counts_from_the_first_frame_of_a_silent_film(tmp_path, name):
    late = {"output_ts_offset": "60"} if name in ("a.mp4", "a.ts") else {}
    assert open_video(encode(tmp_path / name, CLIP[:30], gop=12, muxer=late)).start_time == 0
