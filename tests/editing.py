"""Small scenes as people edit them, and scenes that only look edited."""

from itertools import islice

import cv2
import numpy as np

from encoding import swinging, texture
from motionbook.datasets.registry import load_dataset
from motionbook.video.conform import conform

CLIP = np.array(list(swinging("across", seconds=3, size=(192, 128)))) + np.uint8(10)
WIDE = cv2.cvtColor(cv2.resize(texture(64, 200) // 2 + 40, (400, 128)), cv2.COLOR_GRAY2RGB)
PAN = np.array([WIDE[:, t : t + 192] for t in range(75)])


def written(frames, words, at, shade=255):
    """A copy with `words(time)` on each frame."""
    frames = np.array(frames)
    for time, frame in enumerate(frames):
        cv2.putText(frame, words(time), at, cv2.FONT_HERSHEY_SIMPLEX, 0.45, (shade,) * 3)
    return frames


def subtitle(time):
    return ("Watch the feet now", "and turn about twice")[time // 40]


def clock(time):
    return f"08:41:{18 + time // 25}"


def faded(frames, colour):
    shares = (np.minimum(np.arange(75), np.arange(75)[::-1]).clip(0, 20) / 20)[:, None, None, None]
    return np.uint8(shares * frames + (1 - shares) * colour + 0.5)


def drifting_windows(speed):
    scene = cv2.GaussianBlur(WIDE[:, :240], (0, 0), 3)
    for left in range(60, 150, 6):
        scene[8:18, left : left + 2], scene[8:18, left + 2 : left + 6] = 250, 30
    shifts = speed * np.arange(200) + (np.arange(200) // 25 % 2) * 0.4
    return [cv2.warpAffine(scene, np.array([[1, 0, -x], [0, 1, 0]]), (192, 128)) for x in shifts]


def railing_and_passer_by():
    """A figure steps up beside a railing. Only its nose, at the railing's height, comes near."""
    frames = np.full((60, 128, 192, 3), 110, np.uint8)
    for left in range(120, 160, 4):
        frames[:, 12:18, left : left + 2] = 250
    frames[20:, 4:100, 80:100] = frames[20:, 12:18, 100:105] = 20
    return frames


def tall_windows_and_an_arm():
    """An arm goes up and down beside windows, at their height, while its owner stands still."""
    frames = np.full((100, 72, 96, 3), 150, np.uint8)
    for left in range(16, 40, 4):
        frames[:, 8:21, left : left + 2] = 50
    frames[np.arange(100) // 20 % 2 == 1, 17:20, 50:64] = 250
    return frames


def heads_before_windows():
    """A generated dance, seen small, whose row of shutters stays longer than its other edges."""
    video = load_dataset("circle-dances", "quick", 1).recordings[28].video
    return list(islice(conform(video, 72, restore=False), 200))
