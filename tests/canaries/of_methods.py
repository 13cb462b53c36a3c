"""The canaries of the named methods: what each extracts, and how each scores."""

from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from canaries.samples import labelled
from canaries.sketch import exactly, sketch, sketch_of_rows
from motionbook.dance.sampling import sample_stream
from motionbook.dance.trajectories import descriptor_columns
from motionbook.errors import UnusableRecording, remarks_made
from motionbook.gait.cycles import cycle_length
from motionbook.gait.deskew import self_calibrate
from motionbook.gait.foreground import Subtractor
from motionbook.gait.silhouette import unpack
from motionbook.methods.classifier import class_scores, fit_classifier
from motionbook.methods.registry import METHODS, make_method
from motionbook.video.base import Excerpt, Frames
from motionbook.video.read import open_video

CLIPS = Path(__file__).parents[1] / "stored" / "format-2"

#: Choices that records use, and that take a way of their own through the code.
CHOICES = {
    "dt-sum": {"descriptors": ["HOF", "HOG", "MBHx+MBHy", "shape"]},
    "streaklines": {"encoding": ["normalised", "offsets", "positions"]},
    "rhythm-audio": {"use": ["motion", "sound"]},
    "dancer": {
        "use": ["tracks", "speeds", "directions", "rhythm", "timing", "tracks+speeds+directions"],
        "fusion": ["equal"],
        "mirror": [False],
        "places": [False],
    },
    "gei-tilt": {
        "normalisation": ["rotation", "tilt-affine", "tilt-unstarted"],
        "normalise_width": [False],
    },
    "gei-paper": {"background": ["robust-pca"]},
    "gei-deskew": {"split": ["below"], "studio": [True]},
    "gait-stripes": {"normalisation": ["tilt"]},
    "body-gei": {"studio": [True], "upright": [True]},
    "walker": {
        "parts": [
            *("head", "trunk", "legs", "swing", "pace"),
            *("head,trunk,legs", "head,trunk,legs,swing"),
        ]
    },
}
#: No sample is drawn of the rows, since one more of them would change it all.
WHOLE = {"tracks": 10**6, "lines": 10**6, "side": 96}


@cache
def clips(subject):
    if subject == "dance":
        dance = open_video(CLIPS / "dance-1.mp4")
        first = next(iter(dance))
        still, short = Frames([first] * 30), Excerpt(dance, 0, 12)
        return {"dance": dance, "still": still, "short": short}
    walk = open_video(CLIPS / "gait-1.mp4")
    frames = list(walk)
    grey = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[:, ::-1] for frame in frames]
    swaying = [np.roll(f, round(3 * np.sin(t / 6)), axis=1) for t, f in enumerate(grey)]
    return {"walk": walk, "grey, swaying": Frames(swaying), "short": Frames(frames[:40])}


@cache
def extracted(stages, subject, clip):
    """A clip's array after these stages, or why it has none. Methods share their first stages."""
    *earlier, last = stages
    value = extracted(tuple(earlier), subject, clip) if earlier else clips(subject)[clip]
    try:
        # The network is pinned by its revision. Which frames it is shown is ours.
        with patch("motionbook.methods.xclip.embed", lambda f: np.array(f)[:, ::32, ::32].ravel()):
            return value if isinstance(value, str) else last(value)
    except UnusableRecording:
        return "refused"


def sketches(name, array):
    if isinstance(array, str):
        yield name, array
    elif array.dtype.names:
        for field in array.dtype.names:
            yield from sketches(f"{name}, {field}", array[field])
    elif array.ndim == 2 and array.shape[1] in (436, 441):
        spans = {"place": np.s_[:10], **descriptor_columns(), "on the figure": np.s_[435:]}
        for part, span in spans.items():
            yield f"{name}, {part}", sketch_of_rows(array[:, span])
    elif array.shape[1:] == (20, 2):
        yield f"{name}, starts", sketch_of_rows(array[:, 0])
        yield f"{name}, steps", sketch_of_rows(np.diff(array, axis=1))
    elif array.shape[1:] == (259, 3):  # a system's states have no sign of their own
        dynamics, pictures = array[:, :3], array[:, 3:]
        yield name, sketch(pictures @ dynamics @ pictures[:, :4].swapaxes(1, 2))
    else:
        yield name, sketch(array)


def cycles_of_fainter_steps():
    """Where a walk's steps become too faint to count."""
    for swing in np.geomspace(0.01, 0.1, 30):
        try:
            yield round(cycle_length(1 + swing * np.sin(np.arange(70) / 2.2)), 1)
        except UnusableRecording:
            yield None


def after_a_wait(background):
    """The scene as it is learnt when someone has stood swaying in it for most of the time."""
    rng = np.random.default_rng(0)
    samples = np.full((20, 24, 32, 3), 150, np.uint8)
    samples[:13, 4:20, 10:18] = rng.integers(0, 90, (13, 16, 8, 1))
    return Subtractor(samples, background)(samples[-1])[1]


def views_of_shorter_walks(walk):
    """Where a walk becomes too short for a homography."""
    with remarks_made():
        return [self_calibrate(walk[:frames], np.eye(3), 20)[2, 0] != 0 for frames in range(24, 36)]


def method_outputs(name, **choice):
    subject, method = METHODS[name].subject, make_method(name, "smoke", **choice)
    if subject == "dance":
        whole = {key: value for key, value in WHOLE.items() if key in method.settings()}
        method = method.with_settings(**whole)
        rows = np.arange(3000.0).reshape(30, 50, 2)
        yield "sample", exactly(sample_stream(rows, 40).tolist())
    for clip in list(clips(subject))[: 1 if choice else None]:
        yield from sketches(clip, extracted(method.stages, subject, clip))
    if len(method.stages) > 1:
        walk = unpack(extracted(method.stages[:1], subject, "walk"))
        yield "silhouettes", sketch([each.mask().sum() for each in walk])
        yield "a wait", sketch(after_a_wait(method.settings()["background"]))
    if name == "gei-homography":
        yield "shorter walks", exactly(*map(bool, views_of_shorter_walks(walk)))
    if method.views > 1:
        yield "faint steps", exactly(*cycles_of_fainter_steps())
    if "codewords" in method.settings():  # in a cluster of two, rounding would pick the codeword
        method = method.with_settings(codewords=4)
    fitted = fit_classifier(method.estimator, *labelled(name, 13, seed=1))
    scores = class_scores(fitted, labelled(name, 6, seed=2)[0])
    yield "scores", sketch(scores)
    yield "scores, less their mean", sketch(scores - scores.mean())


CANARIES = {f"method {name}": partial(method_outputs, name) for name in METHODS} | {
    f"method {name} {key}={value}": partial(method_outputs, name, **{key: value})
    for name, choices in CHOICES.items()
    for key, values in choices.items()
    for value in values
}
