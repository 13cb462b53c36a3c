import cv2
import numpy as np
import pytest

from encoding import texture
from motionbook.farneback import polynomial_expansion
from motionbook.flow import optical_flow, pyramid_sizes
from motionbook.median import median_filter


@pytest.mark.parametrize("shift", [(0, 0), (0.4, -0.3), (2.5, 1.0), (-4.0, 3.2)])
@pytest.mark.parametrize("size", [(96, 128), (101, 75)])
def test_a_known_shift_is_recovered(shift, size):
    before = texture(*size)
    move = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], float)
    after = cv2.warpAffine(before, move, size[::-1], borderMode=cv2.BORDER_REFLECT)
    inner = optical_flow(before, after)[:, 16:-16, 16:-16].reshape(2, -1).T
    assert np.percentile(np.linalg.norm(inner - shift, axis=1), 90) < 0.1


def test_a_rotation_is_recovered_although_no_row_moves_as_one():
    before, turn = texture(120, 160), cv2.getRotationMatrix2D((80, 60), 3, 1)
    y, x = np.indices(before.shape)
    truth = np.tensordot(turn, [x, y, np.ones_like(x)], 1) - [x, y]
    error = optical_flow(before, cv2.warpAffine(before, turn, (160, 120))) - truth
    assert np.percentile(np.hypot(*error)[20:-20, 20:-20], 90) < 0.2


def test_a_quadratic_gives_back_its_coefficients():
    y, x = np.indices((31, 31), np.float32) - 15
    image = 7 + 2 * x - 3 * y + 0.5 * x**2 + 0.25 * y**2 - 0.75 * x * y
    assert polynomial_expansion(image)[:, 15, 15] == pytest.approx([2, -3, 0.5, 0.25, -0.75], 1e-3)


def test_flat_frames_have_no_flow():
    flat = np.full((40, 40), 90, np.uint8)
    assert np.abs(optical_flow(flat, flat)).max() < 1e-6


def test_levels_stop_at_32_pixels():
    assert pyramid_sizes(160, 120) == [(160, 120), (113, 85), (80, 60), (57, 42)]
    assert len(pyramid_sizes(320, 240)) == 6


def test_frames_must_match():
    with pytest.raises(ValueError, match="one size"):
        optical_flow(np.zeros((40, 40)), np.zeros((40, 41)))


@pytest.mark.parametrize("size", [(1, 1), (3, 7), (40, 67)])
def test_the_median_is_opencvs(size):
    rng = np.random.default_rng(0)
    images = np.float32([rng.normal(size=size), rng.integers(-1, 2, size)])  # the second has ties
    padded = np.pad(images, ((0, 0), (2, 2), (2, 2)), "edge")
    expected = [cv2.medianBlur(image, 5)[2:-2, 2:-2] for image in padded]
    assert np.array_equal(median_filter(images), expected)
