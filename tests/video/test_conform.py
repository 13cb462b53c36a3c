import cv2
import numpy as np
import pytest

from encoding import encode, swinging, texture
from motionbook.errors import UnusableRecording
from motionbook.video.base import Excerpt, Frames
from motionbook.video.conform import conform
from motionbook.video.display import Shown
from motionbook.video.read import open_video

CLIP = np.array(list(swinging("across", size=(192, 128))))


def padded(frames, x, y, shade=0):
    return np.pad(frames, ((0, 0), y, x, (0, 0)), constant_values=shade)


def is_cropped(frames):
    return next(iter(conform(Frames(frames), 999, enlarge=False))).shape[:2] != frames.shape[1:3]


def test_only_the_frames_that_are_kept_are_converted_and_at_the_working_size(tmp_path, monkeypatch):
    video = open_video(encode(tmp_path / "a.mp4", swinging("down", fps=60), fps=60))
    sizes, pixels = [], Shown.pixels

    def counted(picture, size, margins):
        sizes.append(size)
        return pixels(picture, size, margins)

    monkeypatch.setattr(Shown, "pixels", counted)
    assert len(list(conform(Excerpt(video, 0, 60), 32))) == 25
    assert sizes == 25 * [(48, 32)]


def test_shrinking_a_file_averages_over_areas(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (1, 256, 384, 1), np.uint8).repeat(3, axis=3)
    video = open_video(encode(tmp_path / "a.avi", noise, "rawvideo", "bgr24"))
    (frame,) = conform(video, 32, bars=False)
    assert np.abs(frame - noise.reshape(32, 8, 48, 8, 3).mean(axis=(1, 3))).mean() < 2


@pytest.mark.parametrize(
    ("x", "y", "shade", "rotation"),
    [(48, 0, 0, 0), (0, 32, 0, 0), (48, 0, 255, 0), (16, 24, 0, 0), (48, 0, 0, 90)],
)
def test_bars_are_cropped_before_scaling(tmp_path, x, y, shade, rotation):
    stored = padded(CLIP, (x, x), (y, y), shade)
    video = open_video(encode(tmp_path / "a.mp4", stored, rotation=rotation))
    picture = np.rot90(CLIP, rotation // 90, axes=(1, 2))
    frames, expected = (np.array(list(conform(v, 64)), int) for v in (video, Frames(picture)))
    assert frames.shape == expected.shape
    assert np.abs(frames - expected).mean() < 3
    assert next(iter(conform(video, 64, bars=False))).shape != expected.shape[1:]


def test_bars_are_found_after_a_black_first_frame():
    frames = padded(CLIP, (48, 48), (0, 0))
    frames[0] = 0
    assert is_cropped(frames)


def on_black(patch, lefts):
    frames = np.zeros((len(lefts), 128, 192), np.uint8)
    for frame, left in zip(frames, lefts):
        frame[: len(patch), left : left + patch.shape[1]] = patch
    return frames


def test_what_only_looks_like_bars_is_kept():
    body, standing = texture(128, 64) // 2 + 100, [64] * 40
    assert is_cropped(on_black(body, standing))
    swaying = 64 + np.rint(30 * np.sin(np.arange(40) / 4)).astype(int)
    assert not is_cropped(on_black(body, swaying))
    assert not is_cropped(on_black(np.full_like(body, 255), standing))
    outline = cv2.ellipse(np.zeros_like(body), (32, 64), (31, 64), 0, 0, 360, 1, -1)
    assert not is_cropped(on_black(body * outline, standing))
    spotlight = np.exp(-(np.linspace(-4, 4, 192) ** 2))[:, None]
    assert not is_cropped((CLIP * spotlight).astype(np.uint8))
    assert not is_cropped(padded(CLIP, (48, 0), (0, 0)))


def test_bars_that_last_for_only_part_of_a_video_are_kept():
    frames = CLIP.copy()
    frames[:20, :, :40] = frames[:20, :, -40:] = 0
    assert not is_cropped(frames)


@pytest.mark.parametrize(
    "times", [[k / 25 + 10_800 * (k >= 20) for k in range(40)], [270 * k for k in range(40)]]
)
def test_hours_of_repeats_are_refused_before_they_are_made(tmp_path, times):
    frames = iter(conform(open_video(encode(tmp_path / "a.mkv", CLIP, times=times)), 64))
    with pytest.raises(UnusableRecording, match="stands still"):
        [next(frames) for _ in range(40)]


def test_a_pause_is_kept(tmp_path):
    times = [k / 25 + 30 * (k >= 20) for k in range(40)]
    video = conform(open_video(encode(tmp_path / "a.mkv", CLIP, times=times)), 64)
    assert len(list(video)) == pytest.approx(40 + 30 * 25, abs=25)


def test_an_absurd_working_size_is_refused():
    with pytest.raises(UnusableRecording, match="8000x16 would be 72000x144"):
        next(iter(conform(Frames(np.zeros((2, 16, 8000), np.uint8)), 144)))
