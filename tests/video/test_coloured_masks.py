import cv2
import numpy as np
import pytest
from PIL import Image

from encoding import encode, texture
from motionbook.gait.palette import whitened
from motionbook.methods.registry import make_method
from motionbook.video.read import open_video


def parts(index):
    """A walking figure whose trunk is 1 and whose legs are 2."""
    image = np.zeros((120, 160), np.uint8)
    x, swing = int(20 + 1.6 * index), np.sin(2 * np.pi * index / 25)
    for side in (swing, -swing):
        cv2.line(image, (x, 70), (int(x + 14 * side), 104), 2, 6)
    return cv2.line(image, (x, 36), (x, 70), 1, 14)


PARTS = np.array([parts(index) for index in range(75)])
BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (128, 0, 0)
PALETTES = {
    "dark red": [BLACK, RED, RED],
    "blue": [BLACK, (0, 0, 255), (0, 0, 255)],
    "grey": [BLACK, (100, 100, 100), (100, 100, 100)],
    "class numbers": [BLACK, (15, 15, 15), (15, 15, 15)],
    "body parts": [BLACK, RED, (0, 192, 64)],
    "green on white": [WHITE, (0, 255, 0), (0, 255, 0)],
    "yellow on purple": [(68, 1, 84), (253, 231, 36), (253, 231, 36)],
}


def painted(palette):
    return np.array(palette, np.uint8)[PARTS]


@pytest.mark.parametrize("name", PALETTES)
def test_a_mask_in_any_colour_is_the_white_one(name):
    frames, samples = whitened(painted(PALETTES[name]), painted(PALETTES[name])[::5])
    white = painted([BLACK, WHITE, WHITE])
    assert np.array_equal(list(frames), white) and np.array_equal(samples, white[::5])


def energy_images(folder, palette):
    folder.mkdir()
    for index, classes in enumerate(PARTS):
        image = Image.fromarray(classes)
        image.putpalette(np.ravel(palette).tolist())
        image.save(folder / f"{index}.png")
    value = open_video(folder)
    for stage in make_method("body-gei", "quick").stages:
        value = stage(value)
    return value


@pytest.mark.parametrize("name", ["dark red", "class numbers", "yellow on purple"])
def test_palette_images_give_the_energy_image_of_white_ones(tmp_path, name):
    white = energy_images(tmp_path / "white", [BLACK, WHITE, WHITE])
    assert white.any() and np.array_equal(energy_images(tmp_path / name, PALETTES[name]), white)


def test_a_faint_mask_is_found_though_its_only_sample_is_empty():
    frames = np.concatenate([painted([BLACK] * 3)[:1], painted(PALETTES["class numbers"])])
    assert np.array_equal(list(whitened(frames, frames[:1])[0])[1:], painted([BLACK, WHITE, WHITE]))


def test_a_compressed_mask_is_nearly_the_white_one(tmp_path):
    lossy = np.array(list(open_video(encode(tmp_path / "a.mp4", painted(PALETTES["dark red"])))))
    found = np.array(list(whitened(lossy, lossy[::5])[0]))[..., 0] == 255
    assert (found & (PARTS > 0)).sum() / (found | (PARTS > 0)).sum() > 0.9


@pytest.mark.parametrize(
    "frames",
    [
        painted([BLACK, WHITE, (127, 127, 127)]),
        painted([(150, 150, 150), (20, 20, 20), (100, 100, 100)]),
        painted([BLACK, (1, 1, 1), (1, 1, 1)]) * texture(120, 160)[..., None],
        painted([BLACK, RED, RED]) + texture(120, 160)[..., None] // 4,
        painted([BLACK] * 3),
    ],
    ids=["shadow marked grey", "plain scene", "lit figure on black", "textured scene", "nobody"],
)
def test_other_frames_are_left_alone(frames):
    assert whitened(frames, frames[::5])[0] is frames
