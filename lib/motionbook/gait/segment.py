"""From a recording to silhouettes: steady it, subtract the background, and mark the shade."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np

from motionbook.gait.background import evenly_exposed
from motionbook.gait.foreground import (
    Subtractor,
    are_silhouettes,
    background_samples,
    check_light,
    clean,
)
from motionbook.gait.masks import read_masks
from motionbook.gait.outline import OutlineRefiner
from motionbook.gait.palette import whitened
from motionbook.gait.shade import Cues, ShadeModel
from motionbook.gait.silhouette import Silhouette
from motionbook.gait.steady import Box, Steadied, camera_motions, is_still, seen_box
from motionbook.gait.zoom import LEAST_ZOOM, Unzoomed, whole_scene, zoom_motions, zoom_range


def held_if_short(frames: Iterable[np.ndarray], limit: int = 2**27) -> Iterable[np.ndarray]:
    """The frames as a list, so that they are decoded once, unless they take over `limit` bytes."""
    held = []
    for frame in frames:
        held.append(frame)
        if len(held) * frame.nbytes > limit:
            return frames
    return held


def steadied(frames: Iterable[np.ndarray], samples: np.ndarray) -> Iterable[np.ndarray]:
    """The frames as from a fixed camera. They are left alone if `samples` of them are still."""
    if are_silhouettes(samples) or is_still(samples):
        return frames
    if zoom_range(samples) > LEAST_ZOOM and (motions := zoom_motions(frames)) is not None:
        return Unzoomed(frames, motions, whole_scene(frames, motions))
    return Steadied(frames, camera_motions(frames))


def segment(
    frames: Iterable[np.ndarray], background: str = "median", studio: bool = False
) -> Iterator[Silhouette]:
    """Yield each frame's cleaned foreground, with its shaded part marked.

    `frames` are RGB, or ready-made masks. They are read several times, to fit the models and to
    apply them, so memory does not grow with a long recording. With `studio`, the camera is taken
    to be fixed and every shadow sharp, so frames are not registered nor outlines mended.
    """
    frames = held_if_short(frames)
    samples = background_samples(frames, background)
    frames, samples = whitened(frames, samples)
    if are_silhouettes(samples):
        yield from read_masks(frames, on_white=samples[:, ::4, ::4].mean() > 127)
        return
    boxes: Iterable[Box | None] = repeat(None)
    if not studio:
        frames = steadied(frames, samples)
        if isinstance(frames, Steadied):
            boxes = [seen_box(samples[0].shape, motion) for motion in frames.motions]
            frames = held_if_short(frames)
            samples = background_samples(frames, background)
        samples = evenly_exposed(samples)
    subtract = Subtractor(samples, background)
    if not studio:
        check_light(subtract, samples[::4])
    refine = None if studio else OutlineRefiner(subtract, samples[::4])

    def look(frame: np.ndarray, seen: Box | None = None) -> tuple[Silhouette, Cues | None]:
        mask, behind = subtract(frame)
        mask = clean(_within(mask, seen))
        if refine:
            mask = _within(refine(mask, frame, behind), seen)
        figure = replace(Silhouette.of(mask), seen=seen)
        if not figure.area:
            return figure, None
        return figure, Cues.of(figure.crop > 0, frame[figure.window], behind[figure.window])

    examples = [cues for _, cues in map(look, samples[::2]) if cues]
    model = ShadeModel(examples) if examples else None
    del samples, examples
    for figure, cues in map(look, frames, boxes):
        yield figure.shaded(model.shade(cues)) if model and cues else figure


def _within(mask: np.ndarray, box: Box | None) -> np.ndarray:
    if box is None:
        return mask
    left, top, right, bottom = box
    kept = np.zeros_like(mask)
    kept[top:bottom, left:right] = mask[top:bottom, left:right]
    return kept
