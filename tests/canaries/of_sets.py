"""The canaries of the data sets, and of the reading of video that they all go through."""

import os
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import pytest

import editing
from canaries.sketch import exactly, sketch
from encoding import encode, swinging
from motionbook.datasets.registry import DATASETS, is_present, load_dataset
from motionbook.video.base import Frames, Span
from motionbook.video.conform import conform
from motionbook.video.read import open_video
from motionbook.video.write import write_video

RENDERED = ("circle-dances", "shadow-walks", "mocap-dances", "street-dances", "mocap-walks")
#: The conditions that records and studies use.
CONDITIONS = {
    "circle-dances": {
        "camera_motion": [0],
        "skirts": [0],
        "tempo_spread": [0],
        "speed": [1.5],
        "acceleration": [0.5],
    },
    "shadow-walks": {
        "both_ways": [False],
        "camera_height": [2.5, 18],
        "camera_motion": [1, 4, 16],
        "clones": [True],
        "fixed_sun": [True],
        "height": [120, 240],
        "sun_azimuth": [45, 135],
        "sun_elevation": [30, 70],
    },
    "mocap-dances": {"classes": ["cha-cha,rumba"]},
    "casia-a": {"view": [45, 90, "all"]},
    "kth-people": {"persons": ["01-12", "13-25"]},
    "jhmdb": {"development": [True]},
}
#: What changes a walker's second session in the larger study.
SECOND_SESSION = {"hours": 2, "turn": 20, "coat": True, "bag": True}


def lossless(path, frames, **how):
    return encode(path, frames, "ffv1", "bgr0", muxer={}, **how)


@contextmanager
def files_of(name):
    """Few machines have the three large sets, so a made-up clip stands for each of their files."""
    if name not in ("jhmdb", "bachata", "kth-people"):
        if not is_present(name) and os.environ.get("MOTIONBOOK_REQUIRE_DATA") != "1":
            pytest.skip(f"needs the real data set {name}")
        yield
        return
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, MOTIONBOOK_DATA=folder):
        clip = lossless(Path(folder, "clip.mkv"), swinging("across", fps=30), fps=30)
        paths = [Path(folder, name, row["path"]) for row in DATASETS[name].manifest()]
        passes = [f"{path.stem[:19]} frames 2-20, 25-44" for path in paths]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(passes)) if path.suffix == ".txt" else path.hardlink_to(clip)
        yield


def listing(recordings):
    fields = ("name", "label", "group", "session", "split", "splits", "choreography")
    return exactly([[getattr(recording, field) for field in fields] for recording in recordings])


def scene_outputs(name, scene, times):
    """Its motion and some frames, before any compression."""
    joints = scene.joints()
    yield f"{name}, joints", sketch(joints)
    yield f"{name}, motion", sketch(np.diff(joints, axis=-3))
    frames = np.array(list(islice(scene.frames(), max(times) + 1)), float)[list(times)]
    yield f"{name}, frames", sketch(frames - frames.mean())


def set_outputs(name):
    with files_of(name):
        recordings = load_dataset(name, "quick", 1).recordings
        yield "recordings", listing(recordings)
        if name not in RENDERED:
            for recording in (recordings[0], recordings[-1]):
                video = conform(recording.video, 64, enlarge=False, bars=False)
                yield recording.name, sketch(list(islice(video, 200)))
            first = recordings[0].video
            yield "a range", sketch([*islice(conform(Span(first, 0.3, 0.5), 64, bars=False), 9)])
            yield "clock", sketch([second for second, _ in islice(first.pictures(0.3), 3)])
            return
        if name == "circle-dances":
            for recording in recordings[::3]:
                yield f"{recording.label}, steps", sketch(np.diff(recording.truth.joints(), axis=1))
            yield "drum", sketch(recordings[0].video.drumming())
        for recording in load_dataset(name, "smoke", 1).recordings[::4]:
            yield from scene_outputs(recording.name, recording.truth, (0, 30))
        if name == "shadow-walks":
            changed = load_dataset(name, "smoke", 1, **SECOND_SESSION).recordings[-1]
            yield from scene_outputs("second session", changed.truth, (30,))
        yield "compression", compression_error()


def compression_error():
    frames = np.array(list(swinging("down", seconds=0.4)))
    with tempfile.TemporaryDirectory() as folder:
        write_video(Path(folder, "a.mp4"), frames)
        error = np.abs(np.array(list(open_video(Path(folder, "a.mp4"))), float) - frames)
    return [error.mean() / 50]  # encoders differ a little


def size_outputs(name, profile):
    with files_of(name):
        recordings = load_dataset(name, profile, 1).recordings
        yield "recordings", listing(recordings)
        if name in RENDERED:
            scene = recordings[-1].truth
            height = getattr(scene, "site", scene).height
            yield "size", exactly(height, scene.joints().shape)


def condition_outputs(name, **condition):
    with files_of(name):
        recordings = load_dataset(name, "smoke", 1, **condition).recordings
        yield "recordings", listing(recordings)
        if name in RENDERED:
            yield from scene_outputs("last", recordings[-1].truth, (20,))


def reading_outputs():
    frames = np.array(list(swinging("across", fps=30, size=(144, 96))))
    frames[..., 0] //= 2
    padded = np.pad(frames, ((0, 0), (0, 0), (40, 40), (0, 0)))
    with tempfile.TemporaryDirectory() as folder:
        plain = open_video(lossless(Path(folder, "plain.mkv"), frames, fps=30))
        videos = {
            "retimed and shrunk": conform(plain, 64),
            "enlarged": conform(Frames(frames[:5], 12), 120),
            "not enlarged": conform(plain, 360, enlarge=False),
            "bars": conform(open_video(lossless(Path(folder, "bars.mkv"), padded, fps=30)), 64),
            "bars above and below": conform(Frames(padded.swapaxes(1, 2)[:12], 30), 64),
            "a heading in one bar": conform(Frames(headed(editing.PAN[:12] + np.uint8(40))), 64),
            "a range": conform(Span(plain, 0.5, 1.2), 64),
        }
        for name, video in videos.items():
            yield name, sketch(list(video))
            yield f"{name}, grey", sketch(list(video.grey()))
    yield from restoring_outputs()


def lettered(frames, words):
    """A copy with `words(time)` on each frame, in made-up letters. OpenCV's differ by version."""
    frames = np.array(frames)
    for time, frame in enumerate(frames):
        for place, letter in enumerate(words(time)):
            strokes = np.random.RandomState(ord(letter)).random_sample((3, 6)) < 0.8
            strokes[:, np.arange(6) % 3 != ord(letter) % 2] = False
            frame[109:118, 20 + 6 * place : 26 + 6 * place][strokes.repeat(3, axis=0)] = 255
    return frames


def headed(frames):
    """A copy with a black bar above it, and a line of writing in that."""
    bar = lettered(np.zeros_like(frames), lambda _: "Our film")[:, 98:]
    return np.concatenate([bar, frames], axis=1)


def restoring_outputs():
    """What is changed in edited footage, and in footage that only looks so."""
    clip, pan = editing.CLIP, editing.PAN
    scenes = {
        "a ticking clock": lettered(clip, editing.clock),
        "two subtitles": lettered(clip, editing.subtitle),
        "a line on a pan": lettered(pan, lambda _: "Filmed last summer"),
        "a fade": editing.faded(clip, 0),
        "a dark copy": clip // 6,
        "a dim blank": clip // 64 + 20,
        "drifting windows": editing.drifting_windows(0.05),
        "a railing": editing.railing_and_passer_by(),
        "tall windows": editing.tall_windows_and_an_arm(),
        "heads before windows": editing.heads_before_windows(),
    }
    for name, frames in scenes.items():
        restored = conform(Frames(frames), len(frames[0]))
        changes = [cv2.absdiff(*pair)[..., 1] for pair in zip(restored, frames)]
        yield f"restored: {name}", sketch(changes[::10])


CANARIES = (
    {"reading": reading_outputs}
    | {f"set {name}": partial(set_outputs, name) for name in DATASETS if name != "samples"}
    | {
        f"set {name} at {profile}": partial(size_outputs, name, profile)
        for name in (*RENDERED, "jhmdb", "bachata")
        for profile in ("smoke", "quick", "paper")
    }
    | {
        f"set {name} {key}={value}": partial(condition_outputs, name, **{key: value})
        for name, conditions in CONDITIONS.items()
        for key, values in conditions.items()
        for value in values
    }
)
