"""Footage as it really comes: a hand-held camera, soft shadows, other people, others' masks."""

from functools import cache

import cv2
import numpy as np
import pytest

from motionbook.datasets import casia_a, kth_people, shadow_walks
from motionbook.datasets.registry import entry_of
from motionbook.errors import UnusableRecording
from motionbook.gait.outline import soft_shade
from motionbook.gait.people import is_a_pair
from motionbook.gait.segment import segment
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.steady import camera_motions, frame_corners, is_still
from motionbook.gait.zoom import LEAST_ZOOM, magnification, zoom_motions, zoom_range
from motionbook.methods.registry import make_method
from motionbook.support.storage import write_text
from motionbook.video.base import Frames
from motionbook.video.read import open_video


@cache
def scene(**conditions):
    return shadow_walks.load("smoke", 100, sun_spread=0, **conditions)[0].truth


@cache
def frames(**conditions):
    return np.array(list(scene(**conditions).frames()))


@cache
def bodies():
    return np.array([body for body, _ in scene(direction=0, camera_height=2).masks()])


def features(name, clip, **settings):
    clip = np.asarray(clip)
    video = Frames(clip * np.uint8(255) if clip.dtype == bool else clip)
    return make_method(name, "smoke", **settings).extract(video)


def gap(a, b):
    return np.abs(a - b).mean()


def overlap(walk, truth):
    found = np.array([silhouette.mask() for silhouette in walk])
    return np.sum(found & truth) / np.sum(found | truth)


def test_registration_finds_the_cameras_true_motion():
    clip = frames(camera_motion=4)
    motions = camera_motions(clip)
    rays = [camera.matrix[:, :3] for camera in scene(camera_motion=4).cameras(len(clip))]
    for time in range(10, len(clip), 20):
        found, true = (m[time] @ np.linalg.inv(m[0]) for m in (motions, rays))
        assert gap(frame_corners(clip[0].shape, found), frame_corners(clip[0].shape, true)) < 0.5
    assert is_still(frames()[::5]) and not is_still(clip[::5])


def test_a_swaying_camera_gives_the_still_ones_images():
    still, swaying = (features("gei-deskew", frames(**c)) for c in ({}, {"camera_motion": 2}))
    assert gap(still, swaying) < 0.03 < gap(still, still[..., ::-1])


def test_a_pan_is_refused_as_the_cameras_fault():
    with pytest.raises(UnusableRecording, match="the camera moves too much"):
        features("walker", [frame[:, t : t + 160] for t, frame in enumerate(frames())])


def test_a_blank_wall_is_no_moving_camera():
    assert is_still(np.random.default_rng(0).normal(128, 3, (8, 90, 160, 3)).astype(np.uint8))


def test_changing_exposure_keeps_the_images():
    gains = 0.8 + 0.25 * np.sin(np.arange(len(frames())) / 15)
    changing = [cv2.convertScaleAbs(frame, alpha=g) for frame, g in zip(frames(), gains)]
    assert gap(features("gei-deskew", changing), features("gei-deskew", frames())) < 0.015


def test_soft_shade_follows_a_ramp_and_lags_behind_a_step():
    ramp = np.float32([np.linspace(0, 0.4, 21)])
    assert np.allclose(soft_shade(ramp, 10), ramp)
    assert np.allclose(soft_shade(np.float32([[0, 0.4, 0.4, 0.4]]), 10), [[0, 0.05, 0.1, 0.15]])


def indoors(body=40, blur=5.0):
    """A walker before a wall of grey 160, with their shadow on it."""
    shadows = [cv2.GaussianBlur(np.roll(b, 28, 1).astype(float), (0, 0), blur) for b in bodies()]
    noise = np.random.default_rng(0).normal(0, 1, bodies().shape)
    return (np.where(bodies(), body, 160 - 70 * np.array(shadows)) + noise).astype(np.uint8)


def test_a_soft_shadow_on_the_wall_is_not_the_walker():
    clip = Frames(indoors())
    assert (
        overlap(segment(clip), bodies()) > 0.8 > 0.6 > overlap(segment(clip, studio=True), bodies())
    )


@pytest.mark.parametrize(("blur", "cause"), [(5.0, "no shadow"), (0.5, "wall")])
def test_a_shadow_on_the_wall_gives_no_name(blur, cause):
    with pytest.raises(UnusableRecording, match=cause):
        features("gei-deskew", indoors(blur=blur))


@pytest.mark.parametrize("shirt", [135, 142])
def test_a_shirt_nearly_as_grey_as_the_ground_is_kept(shirt):
    rows = np.flatnonzero(bodies().any(axis=(0, 2)))
    tone = np.full((bodies().shape[1], 1), 70)
    tone[rows[len(rows) // 5] : rows[len(rows) // 2]] = shirt
    clip = Frames(np.where(bodies(), tone, 160).astype(np.uint8))
    assert overlap(segment(clip), bodies()) > 0.85


def test_a_shadow_whose_tip_is_out_is_refused_as_that():
    bottom = max(np.nonzero(body)[0].max() for body, _ in scene(direction=0).masks())
    with pytest.raises(UnusableRecording, match="the shadow runs out of the picture"):
        features("gei-deskew", frames(direction=0)[:, : bottom + 22])


@pytest.mark.parametrize("name", ["gei-deskew", "body-gei", "walker"])
def test_two_people_who_cross_are_refused(name):
    with pytest.raises(UnusableRecording, match="several people"):
        features(name, bodies() | bodies()[:, :, ::-1])


def test_two_whose_shadows_join_them_are_refused():
    together = np.array([body | shadow for body, shadow in scene(sun_azimuth=60).masks()])
    with pytest.raises(UnusableRecording, match="several people"):
        features("walker", together | np.roll(together, (8, 24), axis=(1, 2)))


def test_a_small_figure_in_the_distance_changes_nothing():
    tall = np.pad(bodies(), ((0, 0), (60, 0), (0, 0)))
    both = tall.copy()
    both[:, :90, 80:240] |= bodies()[::-1, ::2, ::2]
    assert gap(features("walker", both), features("walker", tall)) < 1e-3


def test_one_who_enters_as_another_leaves_is_not_joined_to_them():
    first, second = bodies()[:70], np.roll(bodies()[:40], 20, axis=1)
    assert gap(features("walker", [*first, *second]), features("walker", first)) < 1e-3


def test_a_spoilt_crossing_gives_way_to_a_good_one():
    spoilt = bodies()[:60].copy()
    feet = np.flatnonzero(bodies().any(axis=(0, 2)))[-1]
    spoilt[:, feet - 12 : feet] = True  # a skirting board, as when the camera is being aimed
    clip = [*spoilt, *np.zeros_like(spoilt[:10]), *bodies()]
    assert gap(features("walker", clip), features("walker", bodies())) < 1e-3


def test_a_walker_whose_head_is_out_does_not_give_way_to_someone_in_the_distance():
    rows = np.flatnonzero(bodies().any(axis=(0, 2)))
    near = np.pad(bodies()[:, rows[8] :], ((0, 0), (0, 90), (0, 0)))
    near[:, -90:, 80:240] |= bodies()[::-1, ::2, ::2]
    with pytest.raises(UnusableRecording, match="wholly in view"):
        features("walker", near)


def test_a_long_shadow_with_a_thin_middle_is_not_two_people():
    def figure(height, width):
        mask = np.zeros((100, 160), bool)
        mask[10 : 10 + height, 10 : 10 + width] = mask[10 : 10 + height, 90 : 90 + width] = True
        mask[9 + height, 10:90] = True
        return Silhouette.of(mask)

    assert is_a_pair(figure(60, 15)) and not is_a_pair(figure(8, 50))


def cropped(mask):
    """Cropped to the figure's height, scaled to 64 rows and centred in 64 columns."""
    figure = Silhouette.of(mask > 0)
    x, scale = figure.points()[:, 0].mean(), 64 / figure.box[3]
    warp = np.array(
        [[scale, 0, 31.5 - scale * x], [0, scale, -scale * (figure.box[1] - 0.5) - 0.5]]
    )
    return cv2.warpAffine(np.uint8(255) * (mask > 0), warp, (64, 64))


@pytest.mark.parametrize("name", ["body-gei", "walker"])
@pytest.mark.parametrize("form", ["crops", "mirrored crops", "blank frames", "0 and 1"])
def test_masks_in_researchers_forms_give_the_same_features(name, form):
    clip = {
        "crops": lambda: [cropped(body) for body in bodies()],
        "mirrored crops": lambda: [cropped(body[:, ::-1]) for body in bodies()],
        "blank frames": lambda: [body & (t % 20 != 9) for t, body in enumerate(bodies())],
        "0 and 1": lambda: bodies().astype(np.uint8),
    }[form]()
    original = features(name, bodies())
    assert gap(features(name, clip), original) < 0.5 * gap(original[..., ::-1], original)


@pytest.mark.parametrize("form", ["16-bit", "alpha"])
def test_masks_in_other_image_formats_give_the_same_energy_images(form, tmp_path):
    for time, body in enumerate(bodies()):
        black = np.zeros(body.shape, np.uint8)
        alpha = np.dstack([black, black, black, np.uint8(255) * body])
        cv2.imwrite(tmp_path / f"{time}.png", alpha if form == "alpha" else np.uint16(255) * body)
    found = make_method("body-gei", "smoke").extract(open_video(tmp_path))
    assert np.allclose(found, features("body-gei", bodies()))


def test_cropped_casia_walks_are_named_by_a_model_of_the_originals(real_data):
    real_data("casia-a")
    recordings, method = casia_a.load("quick", 0)[:16], make_method("walker", "quick")
    taught = [r for r in recordings if r.name[-1] in "12"]
    method.estimator.fit([method.extract(r.video) for r in taught], [r.label for r in taught])
    for recording in (r for r in recordings if r not in taught):
        crops = Frames([cropped(frame) for frame in recording.video.grey() if frame.any()])
        assert method.estimator.predict([method.extract(crops)]) == [recording.label]


def test_kth_people_keeps_a_clips_passes_together(real_data, tmp_path, monkeypatch):
    index = (real_data("kth-walking") / "00sequences.txt").read_text("latin-1")
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    for row in entry_of("kth-people").manifest():  # listing the passes reads no clip
        write_text(tmp_path / "kth-people" / row["path"], index if "txt" in row["path"] else "")
    recordings = kth_people.load("quick", 0)
    assert (len(recordings), len({r.group for r in recordings})) == (388, 97)
    assert {r.session for r in recordings} == {"d1", "d2", "d3", "d4"}
    assert min(r.label for r in kth_people.load("quick", 0, persons="13-25")) == "person13"


def zoomed(clip, first, last):
    height, width = clip.shape[1:3]
    scales = np.linspace(first, last, len(clip))
    warps = [cv2.getRotationMatrix2D((width / 2, height / 2), 0, scale) for scale in scales]
    return [cv2.warpAffine(frame, warp, (width, height)) for frame, warp in zip(clip, warps)]


@pytest.mark.parametrize("scales", [(1, 1.5), (1.5, 1)])
def test_a_slow_zoom_is_measured_from_the_widest_view(scales):
    found = magnification(zoom_motions(zoomed(frames()[:40], *scales)))
    assert np.allclose(found, np.linspace(*scales, 40), atol=0.01)
    assert zoom_range(frames(camera_motion=4)[::5]) < LEAST_ZOOM


def with_a_clock(clip):
    return [
        cv2.putText(frame.copy(), f"08:41:{18 + t // 25}", (130, 172), 0, 0.5, (255,) * 3)
        for t, frame in enumerate(clip)
    ]


@pytest.mark.parametrize("edit", [with_a_clock, lambda c: zoomed(c, 1, 1.2), lambda c: c // 5])
def test_an_edited_walk_keeps_its_signature(edit):
    original = features("walker", frames())
    assert gap(features("walker", edit(frames())), original) < 0.5 * gap(
        original[..., ::-1], original
    )


def test_feet_that_are_lost_in_black_are_refused_as_too_dark():
    rows = np.flatnonzero(bodies().any(axis=(0, 2)))
    clip = indoors(body=0)
    clip[:, rows[len(rows) // 2] :] = 0
    with pytest.raises(UnusableRecording, match="too dark"):
        features("walker", clip)
