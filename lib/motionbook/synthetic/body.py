"""Flesh and clothes on a skeleton: each part is a tube, stretched over elliptical rings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from motionbook.synthetic.costume import Costume, paint
from motionbook.synthetic.skeleton import (
    ANKLE,
    ELBOW,
    HEAD,
    HIP,
    KNEE,
    NECK,
    PELVIS,
    SHOULDER,
    SIDES,
    TOE,
    UP,
    WRIST,
    Build,
    square_to,
    unit,
)

# A row for each ring: its station along the part's chain of joints (0 is the first joint and 1
# the next), then its half-width, half-depth and offset in depth, in millimetres.
# fmt: off
PROFILES = {
    "trunk": [(-.2, 0, 0, 0), (-.12, 135, 85, -8), (.04, 168, 116, -10), (.3, 138, 102, 4),
              (.5, 146, 110, 8), (.7, 164, 120, 10), (.89, 180, 84, -4), (1, 78, 58, -4),
              (1.03, 0, 0, 0)],
    "head": [(-.1, 54, 54, 0), (.28, 48, 50, 2), (.42, 58, 76, 22), (.75, 75, 94, 16),
             (1.15, 82, 102, 8), (1.5, 70, 88, 4), (1.7, 42, 54, 2), (1.77, 0, 0, 0)],
    "bun": [(.6, 0, 0, -110), (.75, 44, 42, -112), (1.1, 50, 48, -116), (1.3, 0, 0, -105)],
    "leg": [(-.15, 0, 0, 0), (0, 84, 92, 0), (.4, 78, 84, 0), (.88, 56, 58, 0), (1, 54, 57, 0),
            (1.3, 55, 60, 6), (1.8, 38, 40, 0), (2.05, 34, 38, 0)],
    "foot": [(-.32, 0, 0, 45), (-.22, 32, 34, 42), (.1, 40, 44, 22), (.9, 46, 26, 2),
             (1.25, 30, 17, -6), (1.35, 0, 0, -8)],
    "arm": [(-.16, 0, 0, 0), (-.02, 52, 52, 0), (.4, 50, 50, 0), (.88, 42, 42, 0), (1, 41, 41, 0),
            (1.3, 42, 42, 0), (1.92, 27, 27, 0), (2.14, 38, 28, 0), (2.36, 26, 18, 0),
            (2.42, 0, 0, 0)],
    "skirt": [(0, 140, 106, 0), (1, 190, 146, 6), (2, 228, 196, 0), (3, 272, 246, 0),
              (3.01, 0, 0, 0)],
    "backpack": [(.2, 0, 0, -190), (.24, 140, 90, -195), (.55, 155, 105, -205),
                 (.85, 130, 80, -180), (.93, 0, 0, -150)],
    "handbag": [(.05, 0, 0, 0), (.08, 12, 40, 0), (.18, 14, 70, 0), (.19, 45, 175, 0),
                (.45, 65, 200, 0), (.46, 0, 0, 0)],
}
# fmt: on


@dataclass(frozen=True)
class Figure:
    """One or more people in motion, ready to render.

    Attributes
    ----------
    rings
        (T, R, 3, 3): the centre of each ring, and its two semi-axes.
    joined
        (R,): whether a surface runs from this ring to the next.
    texture
        (R, rows, columns, 3): the colours of that surface, along it and round it.
    """

    rings: np.ndarray
    joined: np.ndarray
    texture: np.ndarray


def together(figures: Sequence[Figure]) -> Figure:
    """Several figures as one."""
    return Figure(
        np.concatenate([figure.rings for figure in figures], axis=1, dtype=np.float32),
        np.concatenate([figure.joined for figure in figures]),
        np.concatenate([figure.texture for figure in figures]),
    )


def dress(joints: np.ndarray, build: Build, costume: Costume, fps: float) -> Figure:
    """Put a body and its clothes on a motion (T, 17, 3)."""
    hips, shoulders = (unit(joints[:, left] - joints[:, right]) for left, right in (HIP, SHOULDER))

    def part(name: str, chain: np.ndarray, *across: np.ndarray) -> Figure:
        profile = _fitted(name, build, costume)
        rings = _tube(chain, profile, *across)
        if name == "skirt":
            _spread_skirt(rings, joints, costume.skirt)
        joined = np.arange(len(profile)) < len(profile) - 1
        return Figure(rings, joined, paint(name, profile[:, 0], costume))

    parts = [part("trunk", joints[:, [PELVIS, NECK]], hips, shoulders)]
    for name in ["head", "bun"] if costume.long_hair else ["head"]:
        parts.append(part(name, joints[:, [NECK, HEAD]], shoulders))
    for side, _ in SIDES:
        leg = joints[:, [HIP[side], KNEE[side], ANKLE[side]]]
        foot = joints[:, [ANKLE[side], TOE[side]]]
        arm = joints[:, [SHOULDER[side], ELBOW[side], WRIST[side]]]
        instep = unit(np.cross(leg[:, 1] - leg[:, 2], foot[:, 1] - foot[:, 0]) + 0.01 * hips)
        ahead = np.cross(shoulders, UP)
        parts += [part("leg", leg, hips), part("foot", foot, instep), part("arm", arm, ahead)]
    if costume.skirt:
        parts.append(part("skirt", _hang_skirt(joints, costume.skirt, fps), hips))
    if costume.bag == "backpack":
        parts.append(part("backpack", joints[:, [PELVIS, NECK]], shoulders))
    if costume.bag == "handbag":
        hand = joints[:, WRIST[1]] - 0.03 * hips
        parts.append(part("handbag", np.stack([hand, hand - UP], axis=1), hips))
    return together(parts)


def _fitted(name: str, build: Build, costume: Costume) -> np.ndarray:
    """A part's profile in metres, for this person in these clothes."""
    profile = np.array(PROFILES[name]) / [1, 1000, 1000, 1000]
    station, radii = profile[:, :1], profile[:, 1:3]
    radii *= {"head": build.head, "bun": build.head, "foot": 1}.get(name, build.girth)
    if name == "trunk":
        radii *= np.interp(station, [0, 0.3, 0.5, 0.8], [1, build.belly, build.belly, 1])
    if name == "skirt":
        radii[0] *= build.belly
        radii[2:] *= 0.82 if costume.coat else 1
    clothed = {"trunk": station < 1, "arm": station < costume.sleeve, "skirt": station < 2}
    radii += (radii > 0) * clothed.get(name, 0) * costume.top_bulk
    if name == "leg":
        radii += (radii > 0) * (station > 0) * costume.leg_bulk
        if costume.skirt:  # What the skirt hides must not poke through it.
            radii *= np.where(station < 0.5 + costume.skirt * 0.7, 0.4, 0.9)
    return profile


def _tube(
    chain: np.ndarray, profile: np.ndarray, across: np.ndarray, twist: np.ndarray | None = None
) -> np.ndarray:
    """Rings (T, R, 3, 3) along joints (T, K, 3). Their width starts `across`, and may `twist`."""
    bones = np.diff(chain, axis=1)
    directions, last, rings = unit(bones), bones.shape[1] - 1, []
    for station, width, depth, offset in profile:
        before, bone, after = np.clip(station + np.array([-0.01, 0, 0.01]), 0, last).astype(int)
        axis = unit(directions[:, before] + directions[:, after])
        side = across if twist is None else across + np.clip(station, 0, 1) * (twist - across)
        side = square_to(side, axis)
        if twist is None:
            across = side
        front = np.cross(side, axis)
        centre = chain[:, bone] + (station - bone) * bones[:, bone] + offset * front
        rings.append(np.stack([centre, width * side, depth * front], axis=1))
    return np.stack(rings, axis=1)


def _hang_skirt(joints: np.ndarray, length: float, fps: float) -> np.ndarray:
    """The line (T, 4, 3) from waist to hem. The hem trails the legs like a damped pendulum."""
    pelvis, knees, ankles = joints[:, PELVIS], joints[:, KNEE].mean(1), joints[:, ANKLE].mean(1)
    waist = pelvis + 0.3 * (joints[:, NECK] - pelvis)
    leg = np.linalg.norm(joints[0, HIP[0]] - joints[0, KNEE[0]]) * 2
    rest = pelvis + length * leg * unit(knees + ankles - 2 * pelvis - leg * UP)
    pole = np.exp(2 * np.pi * 1.4 * (-0.25 + 1j) / fps)
    feedback = np.poly([pole, pole.conjugate()]).real
    swung = rest[0] + scipy.signal.lfilter([feedback.sum()], feedback, rest - rest[0], axis=0)
    hem = rest + 0.09 * np.tanh((swung - rest) / 0.09) * [1, 1, 0.2]
    middle = (pelvis + rest) / 2 + 0.3 * (hem - rest) + 0.3 * (knees - pelvis) * [1, 1, 0]
    return np.stack([waist, pelvis, middle, hem], axis=1)


def _spread_skirt(rings: np.ndarray, joints: np.ndarray, length: float) -> None:
    """Stretch the skirt's two lowest rings, in place, along the line between the legs."""
    knees, ankles = (joints[:, left] - joints[:, right] for left, right in (KNEE, ANKLE))
    for ring, gap in [(2, length * knees), (3, length * (knees + ankles) / 2)]:
        axes, gap = rings[:, ring, 1:], (gap * [1, 1, 0.5])[:, None]
        axes += 1.2 * gap * np.sum(axes * gap, axis=-1, keepdims=True)
