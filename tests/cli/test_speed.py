import json
import os

import pytest

from encoding import swinging
from motionbook.errors import InputError
from motionbook.speed.one_clip import extract_speed, reading_speed, write_avi
from motionbook.speed.probe import command_seconds
from motionbook.video.read import open_video


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for DenseTrack is a shell script")
def test_a_clip_is_timed_beside_the_yardstick_and_a_reference(swings, tmp_path, motionbook):
    program = tmp_path / "Dense Track"
    program.write_text(f'#!/bin/sh\ncp "$1" "{tmp_path}/given.avi"\n')
    program.chmod(0o755)
    clip = swings / "up down" / "take 1.MOV"
    options = ("--frames", "3-22", "--size", "64x48", "--reference", program, "--json")
    rows = json.loads(motionbook("speed", clip, *options)[1])
    assert [row["unit"] for row in rows] == ["ms a frame", "yardsticks", "yardsticks"]
    assert [frame.shape for frame in open_video(tmp_path / "given.avi")] == [(48, 64, 3)] * 20


def test_frames_that_the_clip_lacks_are_refused(swings, motionbook):
    status, _, err = motionbook("speed", swings / "up down" / "take 1.MOV", "--frames", "900-999")
    assert status == 1
    assert "no such frames" in err


@pytest.mark.skipif(os.name != "posix", reason="Windows counts CPU time too coarsely for this clip")
def test_reading_and_extract_are_each_timed_beside_their_baseline(tmp_path):
    clip = write_avi(tmp_path / "a.avi", swinging("across"), "mjpeg", "yuvj420p")
    rows = [*reading_speed("a", clip), *extract_speed("a", clip, tmp_path / "rows.npy")]
    assert [row["unit"] for row in rows] == [
        *("ms a frame", "times decoding"),
        *("ms a frame", "yardsticks", "cores", "times one core's"),
    ]


def test_a_command_that_fails_is_reported_and_not_timed(tmp_path):
    with pytest.raises(InputError, match=r"motionbook predict .* failed: .*absent\.npz"):
        command_seconds("predict", tmp_path / "absent.npz", tmp_path)
