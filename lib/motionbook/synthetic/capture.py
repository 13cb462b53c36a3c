"""Read motion capture onto our 17 joints, with z up."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pybvh
from scipy.ndimage import median_filter
from scipy.spatial.transform import Rotation

from motionbook.errors import UnusableRecording
from motionbook.support.storage import file_digest
from motionbook.synthetic.retarget import resample

# Each of our joints is midway between two of the source's. Limbs are listed left, then right.
# fmt: off
BVH = [("lThigh", "rThigh"), ("neck", "neck"), ("head", "head"), *((name, name) for name in [
    "lThigh", "rThigh", "lShin", "rShin", "lFoot", "rFoot", "EndSitelFoot", "EndSiterFoot",
    "lShldr", "rShldr", "lForeArm", "rForeArm", "lHand", "rHand"])]
JSON = [(16, 7), (12, 3), (0, 1), *((k, k) for k in [
    16, 7, 17, 8, 18, 9, 20, 11, 12, 3, 13, 4, 14, 5])]
KINECT = [(12, 16), (2, 20), (3, 3), *((k, k) for k in [
    12, 16, 13, 17, 14, 18, 15, 19, 4, 8, 5, 9, 6, 10])]
AVATAR = [("leftUpperLeg", "rightUpperLeg"), ("neck", "neck"), ("skull", "skull"), *(
    (side + name, side + name)
    for name in ["UpperLeg", "LowerLeg", "Foot", "Toes", "UpperArm", "LowerArm", "Hand"]
    for side in ["left", "right"])]
# fmt: on

#: The avatar's T pose, which its files lack: each joint's parent, and its offset in metres.
#: It faces -z with y up, so its left is -x. The lengths hardly matter, since retargeting sets them.
T_POSE = {
    "spine": ("hips", (0, 0.05, 0)),
    "chest": ("spine", (0, 0.11, 0)),
    "neck": ("chest", (0, 0.24, 0)),
    "head": ("neck", (0, 0.08, 0)),
    "skull": ("head", (0, 0.07, 0)),
} | {
    side + name: (parent.format(side), (sign * out, up, -ahead))
    for side, sign in [("left", -1), ("right", 1)]
    for name, parent, out, up, ahead in [
        ("Shoulder", "chest", 0.02, 0.21, 0),
        ("UpperArm", "{}Shoulder", 0.09, 0, 0),
        ("LowerArm", "{}UpperArm", 0.22, 0, 0),
        ("Hand", "{}LowerArm", 0.21, 0, 0),
        ("UpperLeg", "hips", 0.08, -0.04, 0),
        ("LowerLeg", "{}UpperLeg", 0, -0.35, 0),
        ("Foot", "{}LowerLeg", 0, -0.40, 0),
        ("Toes", "{}Foot", 0, -0.04, 0.14),
    ]
}

#: The order of axes that turns y up into z up.
Y_UP = [2, 0, 1]


@dataclass(frozen=True)
class Take:
    """A file of motion capture. Its content names it, so a cache survives a move of the data."""

    content: str
    path: Path = field(repr=False, compare=False)

    @classmethod
    def of(cls, path: Path) -> Self:
        """The take in a file."""
        return cls(file_digest(path), path)

    def joints(self, fps: float) -> np.ndarray:
        """The motion (T, 17, 3) at this frame rate, in the file's own unit of length."""
        reader = {".bvh": _read_bvh, ".json": _read_json, ".csv": _read_kinect}[self.path.suffix]
        try:
            joints, times = reader(self.path)
            return resample(joints, times, fps, smoothing=0.035)
        except (LookupError, TypeError, ValueError) as error:
            raise UnusableRecording(f"{self.path.name} is damaged: {error}") from None


def _read_bvh(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A take from Carnegie Mellon's database."""
    take = pybvh.read_bvh_file(path)
    names = [node.name for node in take.nodes]
    joints = take.node_positions()[:, [[names.index(name) for name in pair] for pair in BVH]]
    return joints.mean(2)[..., Y_UP], np.arange(len(joints)) * take.frame_time


def _read_json(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A take in either of the two layouts that use JSON."""
    take = json.loads(path.read_bytes())
    return _from_rotations(take) if "bones" in take else _from_markers(take)


def _from_rotations(take: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """A take of AIST++ on an avatar: the hips' place, and each bone's turn from its parent.

    Most files repeat every second frame, so all are read at half their rate.
    """
    local = {name: np.reshape(turns, (-1, 4))[::2] for name, turns in take["bones"].items()}
    places = {"hips": np.reshape(take["hips"], (-1, 3))[::2]}
    turns = {"hips": Rotation.from_quat(local["hips"])}
    for name, (parent, offset) in T_POSE.items():
        places[name] = places[parent] + turns[parent].apply(offset)
        if name not in ("skull", "leftToes", "rightToes"):
            turns[name] = turns[parent] * Rotation.from_quat(local[name])
    joints = np.stack([(places[first] + places[second]) / 2 for first, second in AVATAR], axis=1)
    return joints[..., Y_UP], np.arange(len(joints)) * 2 / take["fps"]


def _from_markers(take: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """A take of Tang, Jia and Mao: 23 markers about a moving centre, 25 times a second."""
    markers = np.array(take["skeletons"]) + np.array(take["center"])[:, None]
    return markers[:, JSON].mean(2)[..., Y_UP], np.arange(len(markers)) / 25


def _read_kinect(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """A walk of Jun and others: the second within the minute, then 25 times (index, x, y, z).

    The sensor loses the legs as the walker passes it, so the last frames are left out.
    """
    rows = np.loadtxt(path, usecols=range(101))[:-6]
    joints = rows[:, 1:].reshape(-1, 25, 4)[:, KINECT, 1:].mean(2)
    return median_filter(joints, (3, 1, 1), mode="nearest"), np.unwrap(rows[:, 0], period=60)
