"""The gait methods from video, with the recordings that they must refuse."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from motionbook.benchmark.cache import features_of
from motionbook.datasets import casia_a, cdnet_bus_station, kth_walking, shadow_walks
from motionbook.errors import InputError, UnusableRecording, remarks_made
from motionbook.gait.cycles import end_cycles
from motionbook.gait.overlap import overlap
from motionbook.gait.passes import longest_pass
from motionbook.gait.silhouette import Silhouette, unpack
from motionbook.gait.split import feet_line, split_any_way, split_below, split_by_shade
from motionbook.methods.gait import NORMALISATIONS, ShadowEnergy
from motionbook.methods.registry import METHODS, make_method
from motionbook.models.model import Model
from motionbook.video.base import Frames

GAIT = [name for name, entry in METHODS.items() if entry.subject == "gait"]
GAIT.remove("background-only")


@cache
def walk(azimuth=0):
    return shadow_walks.load("smoke", 100, sun_azimuth=azimuth, sun_spread=0)[0]


@cache
def frames():
    return np.array(list(walk().video))


def method(name, **settings):
    return make_method(name, "smoke", **settings)


@cache
def masks(shadow=True):
    return [np.uint8(255) * (b | (s & shadow)) for b, s in walk().truth.masks()]


def masks_video(shadow=True):
    return Frames(masks(shadow))


def silhouettes_of(video):
    return unpack(features_of(video, method("gei-tilt").stages[:1]).load())


def true_shadows(recording):
    return [Silhouette.of(shadow) for _, shadow in recording.truth.masks()]


def test_planted_feet_give_the_true_line_and_cycle():
    silhouettes = silhouettes_of(walk().video)
    line = feet_line(silhouettes)
    assert np.abs(line.depth(walk().truth.feet_line)).max() < 4
    assert overlap(split_below(silhouettes, line)[1], true_shadows(walk())) > 0.65
    first, _ = end_cycles(*ShadowEnergy().shadows(silhouettes))
    assert abs(len(first) - walk().truth.cycle_length) < 1


def test_normalising_makes_the_two_ends_of_a_walk_alike():
    packed = method("gei-tilt").stages[0](walk().video)
    gaps = {
        n: np.abs(np.subtract(*ShadowEnergy(normalisation=n)(packed))).mean()
        for n in NORMALISATIONS
    }
    assert max(gaps["tilt"], gaps["deskew"], gaps["homography"]) < 0.6 * gaps["none"]


@pytest.mark.parametrize("name", ["gei-tilt", "gei-homography", "body-gei"])
def test_a_mirrored_walk_gives_the_same_images(name):
    images, mirrored = (method(name).extract(Frames(f)) for f in (frames(), frames()[:, :, ::-1]))
    assert np.abs(images - mirrored).mean() < 0.01 < np.abs(images - images[..., ::-1]).mean()


@pytest.mark.parametrize("change", ["larger and faster", "waits first", "waits after"])
def test_an_ordinary_change_keeps_the_images(change):
    clip = frames()
    video = {
        "larger and faster": lambda: Frames(
            np.repeat([cv2.resize(f, (480, 270)) for f in clip], 2, 0), 50
        ),
        "waits first": lambda: Frames([clip[0]] * 150 + list(clip)),
        "waits after": lambda: Frames(list(clip) + [clip[-1]] * 150),
    }[change]()
    chosen = method("gei-deskew")
    assert np.abs(chosen.extract(video) - chosen.extract(Frames(clip))).mean() < 0.02


@pytest.mark.parametrize("name", GAIT)
def test_silhouettes_work_as_they_are(name):
    features = method(name).extract(masks_video())
    assert np.isfinite(features).all() and features.std() > 0


def test_a_shadow_in_front_is_cut_as_in_the_paper():
    default, below = (
        method("gei-raw", **s).extract(walk().video) for s in ({}, {"split": "below"})
    )
    assert np.array_equal(default, below)


def test_a_shadow_behind_needs_the_any_way_split():
    with pytest.raises(UnusableRecording, match="behind the body"):
        method("gei-tilt", split="below").extract(walk(140).video)
    assert method("gei-tilt").extract(walk(140).video).shape == (2, 64, 48)
    silhouettes = silhouettes_of(walk(140).video)
    shadows = split_any_way(silhouettes, feet_line(silhouettes))[1]
    assert overlap(shadows, true_shadows(walk(140))) > 0.7


@pytest.mark.parametrize("name", ["gei-tilt", "gei-deskew"])
@pytest.mark.parametrize(
    ("video", "cause"),
    [
        (lambda: Frames([frames()[0]] * 40), "nobody is there"),
        (lambda: Frames(frames()[:1]), "nobody is there"),
        (lambda: Frames(np.zeros((30, 2, 2), np.uint8)), "nobody is there"),
        (lambda: Frames(frames()[40:55]), "no full gait cycle"),
        (lambda: masks_video(shadow=False), "no shadow"),
        (lambda: walk(90).video, "along the walk"),
    ],
)
def test_refusals_give_the_cause(name, video, cause):
    with pytest.raises(UnusableRecording, match=cause):
        method(name).extract(video())


@pytest.mark.parametrize("name", ["gei-homography", "body-gei", "walker"])
@pytest.mark.parametrize("kind", ["noise", "pan", "sliding box"])
def test_video_without_a_walk_is_refused(name, kind):
    rng, box = np.random.default_rng(0), np.zeros((90, 200), np.uint8)
    box[20:70, 5:25] = 255
    clip = {
        "noise": lambda: rng.integers(256, size=(40, 60, 80, 3), dtype=np.uint8),
        "pan": lambda: [frames()[0][:, 2 * t : 2 * t + 200] for t in range(50)],
        "sliding box": lambda: [np.roll(box, 3 * t, axis=1) for t in range(50)],
    }[kind]()
    with pytest.raises(UnusableRecording):
        method(name).extract(Frames(clip))


@pytest.mark.parametrize("setting", ["feet", "split", "normalisation", "background"])
def test_a_wrong_setting_lists_the_choices(setting):
    with pytest.raises(InputError, match=f"{setting} must be one of"):
        method("gei-tilt", **{setting: "other"})


@pytest.mark.parametrize("name", ["gei-deskew", "body-gei"])
def test_what_is_shown_is_the_true_body_and_the_features(name):
    video, chosen = Frames(frames()), method(name)
    _, _, parts, *images = chosen.show(video)
    time = np.abs(frames() - parts.image.astype(np.int16)).sum(axis=(1, 2, 3)).argmin()
    body, found = list(walk().truth.masks())[time][0], parts.regions["body"]
    assert np.sum(body & found) / np.sum(body | found) > 0.6
    assert np.allclose([panel.image for panel in images], chosen.extract(video))


def test_the_steps_before_a_refusal_are_shown():
    titles = []
    with pytest.raises(UnusableRecording, match="along the walk"):
        for panel in method("gei-tilt").show(walk(90).video):
            titles.append(panel.title)
    assert titles == ["Frame", "Foreground", "Body and shadow"]


def test_a_fallback_is_remarked_on():
    for name, settings, video, expected in [
        ("body-gei", {}, walk(140).video, []),
        ("body-gei", {"split": "below"}, walk(140).video, ["taken together"]),
        ("gei-homography", {}, walk().video, []),
        ("gei-homography", {}, Frames(masks()[40:74]), ["deskewed"]),
    ]:
        with remarks_made() as remarks:
            method(name, **settings).extract(video)
        assert len(remarks) == len(expected)
        assert all(words in remark for words, remark in zip(expected, remarks))


@pytest.mark.parametrize(
    ("name", "scores"), [("gei-tilt", [-0.605, -5.694]), ("body-gei", [-0.083, -1.723])]
)
def test_a_model_of_format_1_keeps_its_answers(name, scores):
    model = Model.load(Path(__file__).parents[1] / "stored" / f"{name}-format-1.zip")
    scene = shadow_walks.load("smoke", 100, people=2, walks=2)[1].truth
    [found], _ = model.score([model.method.extract(Frames(list(scene.frames())))])
    assert model.method.settings()["studio"] and model.classes == ["person01", "person02"]
    assert found == pytest.approx(scores, abs=0.02)


def test_kth_passes_count_from_zero():
    text = "person01_walking_d1\t\tframes\t1-75, 152-225\r\nother text\n"
    assert kth_walking.read_passes(text) == {"person01_walking_d1": [(0, 75), (151, 225)]}


def test_casia_walks_give_energy_images(real_data):
    real_data("casia-a")
    recordings = casia_a.load("quick", 0)
    assert len(recordings) == 80 and len({r.label for r in recordings}) == 20
    same, again, other = (method("body-gei").extract(recordings[i].video)[0] for i in (0, 2, 4))
    assert np.linalg.norm(same - again) < np.linalg.norm(same - other)


@pytest.mark.parametrize(("view", "is_empty"), [(0, True), (45, True), (90, False)])
def test_only_head_on_does_the_control_see_a_casia_walker(real_data, view, is_empty):
    real_data("casia-a")
    walks = casia_a.load("quick", 0, view=view)[::10]
    assert {method("background-only").extract(r.video).max() < 0.5 for r in walks} == {is_empty}


def test_kth_person_14_splits_into_an_upright_body_and_a_long_shadow(real_data):
    real_data("kth-walking")
    video = next(r.video for r in kth_walking.load("quick", 0) if r.label == "person14")
    silhouettes = longest_pass(unpack(method("gei-deskew").stages[0](video)))
    bodies, shadows = (
        np.median([s.box[2:] for s in part], 0) for part in split_by_shade(silhouettes)
    )
    assert bodies[1] > 1.5 * bodies[0] and shadows[0] > 2 * shadows[1]


def test_the_bus_station_has_labels_for_its_frames(real_data):
    real_data("cdnet-bus-station")
    (recording,) = cdnet_bus_station.load("quick", 0)
    assert recording.truth.scored == range(299, 1250)
    assert next(recording.truth.labels()).shape == next(iter(recording.video)).shape[:2]
