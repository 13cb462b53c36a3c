"""How good the gait methods' masks are, against the true ones of generated and real video."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from motionbook.benchmark.cache import features_of
from motionbook.datasets.cdnet_bus_station import BACKGROUND, BODY, SHADOW
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import load_dataset
from motionbook.gait.foreground import BACKGROUNDS
from motionbook.gait.line import fit_line
from motionbook.gait.silhouette import Silhouette, unpack
from motionbook.gait.split import (
    FEET_FINDERS,
    feet_line,
    split_any_way,
    split_below,
    split_by_shade,
)
from motionbook.methods.gait import LARGEST_SIDE, Segment
from motionbook.video.base import Video

Rows = list[dict[str, Any]]

#: Where the people at the bus station walk: CDnet's frames 990 to 1150, counted from 0.
WALKING = range(989, 1150)


def silhouettes_of(video: Video, profile: str, background: str = "median") -> list[Silhouette]:
    """What the gait methods' first stage makes of a video, through their cache."""
    return unpack(features_of(video, [Segment(LARGEST_SIDE[profile], background)]).load())


def overlap(found: Sequence[Silhouette], truth: Sequence[Silhouette]) -> float:
    """Intersection over union, with the pixels of all frames pooled."""
    both = sum(np.count_nonzero(f.mask()[t.window] & t.crop) for f, t in zip(found, truth))
    return both / max(sum(f.area + t.area for f, t in zip(found, truth)) - both, 1)


def true_shadows(recording: Recording) -> list[Silhouette]:
    """The visible shadow in each frame of a generated walk."""
    return [Silhouette.of(shadow) for _, shadow in recording.truth.masks()]


def feet_finders(profile: str, seed: int) -> Rows:
    """The overlap of the shadow that each feet line cuts off, for one walk of every session."""
    rows = []
    for recording in load_dataset("shadow-walks", profile, seed, walks=1).recordings:
        walk, truth = silhouettes_of(recording.video, profile), true_shadows(recording)
        for feet in (*FEET_FINDERS, "true line"):
            true = feet == "true line"
            line = fit_line(recording.truth.feet_line) if true else feet_line(walk, feet)
            score = overlap(split_below(walk, line)[1], truth)
            rows.append({"recording": recording.name, "feet": feet, "overlap": round(score, 3)})
    return rows


def compass(profile: str, seed: int) -> Rows:
    """The overlap of each split's shadow, for suns all round the compass.

    Two walks a direction, by a person who changes with the direction, so that clothes vary too.
    """
    rows = []
    for index, azimuth in enumerate(range(0, 360, 90 if profile == "smoke" else 20)):
        suns = {"sun_azimuth": azimuth, "sun_spread": 0, "people": index + 1, "walks": 1}
        for recording in load_dataset("shadow-walks", profile, seed, **suns).recordings[-2:]:
            walk, truth = silhouettes_of(recording.video, profile), true_shadows(recording)
            line = feet_line(walk)
            splits = {"below": split_below(walk, line)[1], "any": split_any_way(walk, line)[1]}
            rows += [
                {"azimuth": azimuth, "recording": recording.name, "split": split}
                | {"overlap": round(overlap(shadows, truth), 3)}
                for split, shadows in splits.items()
            ]
    return rows


def f_measures(found: Iterable[np.ndarray], truth: Iterable[np.ndarray]) -> dict[str, float]:
    """F-measures over all scored pixels of two streams of CDnet's label images."""
    hits: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for ours, true in zip(found, truth):
        scored = (true == BACKGROUND) | (true == SHADOW) | (true == BODY)
        ours, true = ours[scored], true[scored]
        for part, a, b in (
            ("foreground", ours != BACKGROUND, true != BACKGROUND),
            ("shadow", ours == SHADOW, true == SHADOW),
            ("body", ours == BODY, true == BODY),
        ):
            hits[part] += int(np.sum(a & b))
            sizes[part] += int(a.sum() + b.sum())
    return {part: round(2 * hits[part] / max(size, 1), 3) for part, size in sizes.items()}


def _our_labels(walk: Sequence[Silhouette]) -> Iterator[np.ndarray]:
    for body, shadow in zip(*split_by_shade(walk)):
        yield (SHADOW * shadow.mask() + BODY * body.mask()).astype(np.uint8)


def _opencv_labels(video: Video) -> Iterator[np.ndarray]:
    cv2.setRNGSeed(0)
    subtractor = cv2.createBackgroundSubtractorKNN()
    subtractor.setShadowValue(SHADOW)
    return map(subtractor.apply, video)


def bus_station(profile: str, seed: int) -> Rows:
    """F-measures on real video, at its own size: each background, and OpenCV's KNN subtractor."""
    (recording,) = load_dataset("cdnet-bus-station", profile, seed).recordings
    truth, scored = list(recording.truth.labels()), recording.truth.scored
    rows = []
    for name in (*BACKGROUNDS, "OpenCV KNN"):
        found = list(
            _our_labels(silhouettes_of(recording.video, "quick", name))
            if name in BACKGROUNDS
            else _opencv_labels(recording.video)
        )
        for frames, span in {"all": scored, "walking": WALKING}.items():
            part = slice(span.start, span.stop)
            rows.append(
                {"background": name, "frames": frames} | f_measures(found[part], truth[part])
            )
    return rows
