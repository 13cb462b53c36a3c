"""Edited copies give the working frames of the original, and other footage is left alone."""

import cv2
import numpy as np
import pytest

from editing import (
    CLIP,
    PAN,
    clock,
    drifting_windows,
    faded,
    heads_before_windows,
    railing_and_passer_by,
    subtitle,
    tall_windows_and_an_arm,
    written,
)
from motionbook.video.base import Frames
from motionbook.video.conform import conform
from motionbook.video.prescribed import StoredFrames


def working(frames, **options):
    return np.array(list(conform(Frames(frames), 999, enlarge=False, **options)))


def gap(frames, original):
    assert np.shape(frames) == np.shape(original)
    return np.abs(np.subtract(frames, original, dtype=int)).mean()


@pytest.mark.parametrize("frames", [CLIP, PAN, np.uint8(255) * (CLIP > 140)])
def test_footage_with_no_edit_is_left_alone(frames):
    assert np.array_equal(working(frames, trim=True), frames)


@pytest.mark.parametrize("colour", [0, 255])
def test_a_fade_is_undone_and_keeps_the_clock(colour):
    assert gap(working(faded(CLIP, colour))[9:-9], CLIP[9:-9]) < 1


def test_blank_frames_of_a_mask_are_no_fade():
    masks = np.uint8(255) * (CLIP > 70)
    masks[:9] = 0
    assert np.array_equal(working(masks), masks)


def test_a_title_card_and_a_frozen_end_are_dropped_only_if_asked():
    card = written(np.zeros_like(CLIP[:30]), lambda _: "Our film", (60, 64))
    film = [*card, *CLIP, *[CLIP[-1]] * 30]
    assert np.array_equal(working(film, trim=True), CLIP)
    assert len(working(film)) == len(film)


def test_a_slide_show_keeps_its_ends():
    assert len(working(CLIP[::10].repeat(15, axis=0), trim=True)) == 120


@pytest.mark.parametrize(("rows", "shade"), [((30, 30), 0), ((30, 0), 255), ((30, 70), 60)])
def test_bars_with_writing_are_cropped(rows, shade):
    padded = np.pad(PAN + np.uint8(40), [(0, 0), rows, (0, 0), (0, 0)], constant_values=shade)
    lettered = written(padded, subtitle, (20, 18), 255 - shade)
    assert gap(working(lettered), PAN + np.uint8(40)) == 0


def test_the_dark_behind_a_dancer_is_no_bar():
    stage = np.pad(PAN, [(0, 0), (60, 0), (0, 0), (0, 0)])
    stage[:, 20:100, 80:100] = 200
    assert working(stage).shape == stage.shape


def test_blurred_sides_are_cropped():
    filled = np.array([cv2.GaussianBlur(cv2.resize(f, (320, 128)), (0, 0), 6) for f in PAN])
    filled[:, :, 64:256] = PAN
    assert working(filled).shape[2] == pytest.approx(192, abs=6)


@pytest.mark.parametrize(
    ("scene", "words", "shade"),
    [
        (CLIP, clock, 255),
        (CLIP // 2 + 130, clock, 0),
        (CLIP, subtitle, 255),
        (PAN, lambda _: "Filmed last summer", 255),
    ],
)
def test_writing_is_painted_out(scene, words, shade):
    edited = written(scene, words, (20, 118), shade)
    ink = np.abs(edited.astype(int) - scene) > 60
    assert gap(working(edited)[ink], scene[ink]) < 0.3 * gap(edited[ink], scene[ink])


def test_someone_who_steps_up_to_a_railing_does_not_make_it_a_clock():
    frames = railing_and_passer_by()
    assert np.array_equal(working(frames), frames)


@pytest.mark.parametrize("scene", [heads_before_windows, tall_windows_and_an_arm])
def test_windows_behind_dancers_are_no_caption(scene):
    frames = scene()
    assert np.array_equal(list(conform(Frames(frames), 72)), frames)


def test_a_sign_in_a_still_scene_is_kept():
    signed = written(CLIP, lambda _: "Filmed last summer", (20, 118))
    signed[:, :12, ::16] = 255  # other edges that stay
    signed[:, :100, :30:6] = 255
    assert np.array_equal(working(signed), signed)


@pytest.mark.parametrize(("gain", "lift"), [(0.15, 0), (0.4, 120)])
def test_dark_and_washed_out_copies_get_their_contrast_back(gain, lift):
    copy = np.uint8(gain * CLIP + lift)
    assert working(copy).std() > 1.8 * copy.std()


def test_one_curve_serves_a_long_film():
    film = np.tile(CLIP // 6, (6, 1, 1, 1))
    assert np.array_equal(working(film)[:75], working(film)[-75:])
    film[300:] *= 6  # a dark opening, and then daylight
    assert np.array_equal(working(film)[300:], film[300:])


def test_prescribed_frames_and_older_models_get_no_mend():
    edited = written(faded(CLIP, 0) // 4, clock, (20, 118))
    assert np.array_equal(working(edited, bars=False, trim=True), edited)
    assert np.array_equal(list(conform(StoredFrames(Frames(edited)), 128, trim=True)), edited)


@pytest.mark.parametrize("speed", [0.02, 0.05])
def test_a_row_of_windows_that_drifts_with_the_camera_is_no_writing(speed, monkeypatch):
    frames = drifting_windows(speed)
    assert gap(working(frames), frames) == 0
    monkeypatch.setattr("motionbook.video.captions.drifts", lambda greys, line: False)
    assert gap(working(frames), frames) > 0
