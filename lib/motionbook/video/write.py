"""Write frames as H.264, which browsers and editors play."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np


def write_video(
    target: Path | BinaryIO,
    frames: Iterable[np.ndarray],
    fps: float = 25.0,
    *,
    crf: int = 18,
    preset: str = "ultrafast",
) -> None:
    """Encode (H, W, 3) RGB frames as MP4. A lower `crf` is more faithful, and larger.

    A slower `preset` makes a smaller file.
    An odd width or height gains a repeated edge, since H.264's usual colour format needs even ones.
    """
    with av.open(target, "w", format="mp4") as container:
        # One thread, so that the same frames give the same bytes on any number of cores.
        options = {"crf": str(crf), "preset": preset, "threads": "1"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        for index, frame in enumerate(frames):
            height, width = frame.shape[:2]
            if height % 2 or width % 2:
                frame = np.pad(frame, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())
