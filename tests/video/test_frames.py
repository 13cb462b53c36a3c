"""Folders of frames: their order, rate, gaps, series and damage."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from encoding import texture
from motionbook.errors import InputError, UnusableRecording
from motionbook.video.base import Span
from motionbook.video.conform import conform
from motionbook.video.read import open_video, read_image


def numbered(folder, names, fps=None):
    """A folder in which the k-th name is an image of grey level k."""
    for level, name in enumerate(names):
        cv2.imwrite(str(folder / name), np.full((8, 8), level, np.uint8))
    return open_video(folder, fps)


def levels(video):
    return [int(frame[0, 0, 0]) for frame in video]


@pytest.mark.parametrize(
    "name",
    [
        lambda k: f"{round(k * 0.04, 2)}.png",
        lambda k: f"t={k * 0.04:g}s.png".replace(".", ",", k % 25 > 0),
        lambda k: f"take1.{k + 1}.png",
        lambda k: f"take1.{k:04}.png",
        lambda k: f"{5 * k}.png",
        lambda k: f"{round(k * 1000 / 30)}ms.png",
        lambda k: f"{1403636579763555584 + 40_000_000 * k + k % 3}.png",
        lambda k: f"cam2_f{k}_{k * 0.04:.2f}.png",
        lambda k: f"2024-05-01_12-{('00-59', '01-00', '01-01')[k // 10]}-{k % 10}00.png",
        lambda k: f"IMG_20240501_12{(50 + k) // 60:02}{(50 + k) % 60:02}.png",
        lambda k: f"VID_20240501_120000_{k:03}.png",
        lambda k: f"{k}_{'walk' if k < 9 else 'turn'}.{'png' if k % 2 else 'bmp'}",
        lambda k: f"f_{k}.rf.{hash((k, 1)) % 16**15:x}.png",
    ],
)
def test_frames_follow_their_numbers_and_even_steps_are_no_gap(tmp_path, name):
    video = numbered(tmp_path, map(name, range(30)))
    assert levels(video) == list(range(30))
    assert (video.seconds, video.remarks) == (pytest.approx(1.2), [])


def test_names_in_seconds_give_the_rate_unless_the_user_does(tmp_path):
    assert numbered(tmp_path, [f"{k / 30:.3f}.png" for k in range(61)]).fps == 30
    assert open_video(tmp_path, fps=50).fps == 50


def test_a_given_rate_places_a_range_and_changes_the_digest(tmp_path):
    video = numbered(tmp_path, [f"{k}.png" for k in range(90)], fps=30)
    assert levels(Span(video, 2, 3)) == list(range(60, 90))
    assert video.digest() != open_video(tmp_path).digest()


@pytest.mark.parametrize("fps", [0, -25, float("nan"), "fast", 1e9])
def test_an_impossible_rate_is_refused(tmp_path, fps):
    with pytest.raises(InputError, match="fps must be a number"):
        open_video(tmp_path, fps)


@pytest.mark.parametrize("step", [1, 5])
def test_missing_frames_keep_their_time(tmp_path, step):
    video = numbered(tmp_path, [f"{step * k:03}.png" for k in range(50)])
    for k in range(20, 32):
        (tmp_path / f"{step * k:03}.png").unlink()
    assert levels(conform(video, 8, restore=False)) == [*range(20), *[19] * 12, *range(32, 50)]
    assert levels(Span(video, 1.6, 2)) == list(range(40, 50))
    assert video.remarks == [
        f"12 frames are missing, first after {19 * step:03}.png, and the time is kept"
    ]


@pytest.mark.parametrize(
    "forms",
    [
        ["img_{}.jpg", "flow_x_{}.jpg", "flow_y_{}.jpg"],
        ["cam1_{}.png", "cam2_{}.png"],
        ["cam1.{:03}.png", "cam2.{:03}.png"],
        ["{}_rgb.png", "{}_depth.png"],
        ["{}.jpg", "{}.png"],
    ],
)
def test_several_series_are_refused_by_name(tmp_path, forms):
    video = numbered(tmp_path, [form.format(k) for form in forms for k in range(20)])
    with pytest.raises(UnusableRecording, match="several series") as refusal:
        list(video)
    assert all(form.format(0) in str(refusal.value) for form in forms)


def test_a_numbered_stray_is_no_frame(tmp_path):
    video = numbered(tmp_path, [*(f"{k}.png" for k in range(9)), "3 (1).png", "cover2.png"])
    assert levels(video) == list(range(9))
    assert video.remarks == ["3 (1).png and 1 more: left out, as not named like the frames"]


@pytest.mark.parametrize("content", [b"", b"no image"])
def test_damaged_images_are_patched_unless_most_are(tmp_path, content):
    video = numbered(tmp_path, [f"{k}.png" for k in range(8)])
    for k in (0, 4, 7):
        (tmp_path / f"{k}.png").write_bytes(content)
    assert levels(video) == [1, 1, 2, 3, 3, 5, 6, 6]
    assert video.remarks == ["3 damaged frames were patched up or skipped"]
    for k in (2, 5):
        (tmp_path / f"{k}.png").write_bytes(content)
    with pytest.raises(UnusableRecording, match=r"most of the images are damaged, such as 0\.png"):
        list(open_video(tmp_path))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["png", "webp", "jpg", "tif"])
def test_an_image_is_turned_as_a_viewer_turns_it(tmp_path, suffix, orientation):
    image, path = Image.fromarray(texture(16, 24)).convert("RGB"), tmp_path / f"1.{suffix}"
    image.getexif()[0x0112] = orientation
    image.save(path, exif=image.getexif(), **{"jpg": {"quality": 100}}.get(suffix, {"lossless": 1}))
    shown = np.array(ImageOps.exif_transpose(image))
    assert np.abs(read_image(path).astype(int) - shown).max() <= 2


def test_unreadable_tags_leave_an_image_as_it_is(tmp_path):
    Image.fromarray(texture(16, 24)).save(tmp_path / "1.webp", exif=b"nonsense", lossless=True)
    assert np.array_equal(read_image(tmp_path / "1.webp")[..., 0], texture(16, 24))
