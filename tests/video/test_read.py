import sys
import wave
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest

from encoding import encode, swinging
from motionbook.errors import UnusableRecording
from motionbook.video.base import Frames
from motionbook.video.conform import conform
from motionbook.video.container import MAX_SIDE
from motionbook.video.read import open_video

CLIP = np.array(list(swinging("across")))


def assert_shows_the_clip(video, clip=CLIP, tolerance=5):
    frames = np.array(list(video))
    assert frames.shape == clip.shape
    assert np.abs(frames.astype(int) - clip).mean(axis=(1, 2, 3)).max() < tolerance


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("Συρτός 1.MOV", "libx265", "yuv420p10le"),
        ("a.webm", "libvpx-vp9", "yuv420p"),
        ("a.mkv", "libsvtav1", "yuv420p"),
        ("a.mpg", "mpeg2video", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
        ("a.avi", "rawvideo", "bgr24"),
        ("a.avi", "libx264", "yuv420p"),
        (
            "at 12.30, 100%.avi" if sys.platform == "win32" else "at 12:30, 100%.avi",
            "mpeg4",
            "yuv420p",
        ),
    ],
)
def test_codecs_give_the_same_frames_at_the_same_times(tmp_path, name, codec, pixels):
    with ThreadPoolExecutor() as aside:  # for root, SVT-AV1 leaves its thread at real-time priority
        video = open_video(aside.submit(encode, tmp_path / name, CLIP, codec, pixels).result())
    assert_shows_the_clip(video)
    assert_shows_the_clip(conform(video, 64))


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotated_phone_video_comes_out_upright(tmp_path, turns):
    stored = np.rot90(CLIP, -turns, axes=(1, 2))
    path = encode(tmp_path / "a.mp4", stored, rotation=90 * turns)
    assert_shows_the_clip(open_video(path))
    assert np.abs(cv2.VideoCapture(str(path)).read()[1].astype(int) - CLIP[0]).mean() < 5


def test_wide_pixels_are_made_square(tmp_path):
    squeezed = swinging("across", size=(72, 64))
    assert_shows_the_clip(open_video(encode(tmp_path / "a.mp4", squeezed, aspect="4/3")))


def test_odd_sizes(tmp_path):
    odd = CLIP[:, :61, :93]
    assert_shows_the_clip(open_video(encode(tmp_path / "a.mkv", odd, pixels="yuv444p")), odd)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_frame_rate_is_retimed_by_its_timestamps(tmp_path, name):
    fast = list(swinging("across", fps=100))
    kept = [*range(0, 80, 2), *range(80, 160, 4)]
    path = encode(tmp_path / name, [fast[k] for k in kept], times=[k / 100 for k in kept])
    assert_shows_the_clip(conform(open_video(path), 64), tolerance=6)


@pytest.mark.parametrize("fps", [12, 24, 30, 60])
def test_conforming_keeps_the_duration(fps):
    video = Frames(list(swinging("down", seconds=2, fps=fps, size=(192, 128))), fps)
    assert np.shape(list(conform(video, 64))) == (50, 64, 96, 3)


def test_a_longer_sound_track_is_not_a_cut_off_video(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        pictures, sound = container.add_stream("libx264", 25), container.add_stream("aac", 8000)
        pictures.codec_context.height, pictures.codec_context.width = CLIP.shape[1:3]
        samples = av.AudioFrame.from_ndarray(np.zeros((1, 32000), "f4"), "fltp", "mono")
        samples.sample_rate = 8000
        for frame in CLIP:
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux([*pictures.encode(), *sound.encode(samples), *sound.encode()])
    assert len(list(open_video(tmp_path / "a.mp4"))) == len(CLIP)


def test_frame_10_comes_after_frame_9_and_strays_are_ignored(tmp_path):
    for number, frame in enumerate(CLIP, 1):
        cv2.imwrite(str(tmp_path / f"frame{number}.PNG"), frame)
    for stray in ("._frame1.png", "notes 2.txt", "cover.jpg"):
        (tmp_path / stray).write_bytes(b"not a frame")
    assert_shows_the_clip(open_video(tmp_path), tolerance=1e-9)


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"muxer": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("a.avi", {"codec": "rawvideo", "pixels": "bgr24"}),
        ("a.avi", {"codec": "mpeg4"}),
    ],
)
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_cut_off_file_is_refused(tmp_path, name, extra, share):
    data = encode(tmp_path / name, swinging("across", seconds=4), **extra).read_bytes()
    (tmp_path / name).write_bytes(data[: int(share * len(data))])
    with pytest.raises(UnusableRecording, match="cut off"):
        list(open_video(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"Dear diary, " * 99, "not a video"),
        ("a.txt", b"Dear diary,\n" * 999, "no video"),
        ("a.mp4", None, "no such file"),
    ],
)
def test_what_is_no_video_is_refused_with_the_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UnusableRecording, match=cause):
        list(open_video(tmp_path / name))


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000))
    with pytest.raises(UnusableRecording, match="no video"):
        list(open_video(tmp_path / "a.wav"))


def test_limits_are_checked_from_the_header(tmp_path):
    wide = np.zeros((1, 16, MAX_SIDE + 16, 3), np.uint8)
    with pytest.raises(UnusableRecording, match="pixels a side"):
        open_video(encode(tmp_path / "wide.mp4", wide)).digest()
    with pytest.raises(UnusableRecording, match="hours"):
        open_video(encode(tmp_path / "long.mkv", CLIP[:3], times=[0, 9000, 18000])).digest()


def test_a_digest_follows_content_and_not_name(tmp_path):
    first = encode(tmp_path / "a.mp4", CLIP)
    (tmp_path / "b.mov").write_bytes(first.read_bytes())
    other = encode(tmp_path / "c.mp4", CLIP[::-1])
    assert open_video(first).digest() == open_video(tmp_path / "b.mov").digest()
    assert open_video(first).digest() != open_video(other).digest()
