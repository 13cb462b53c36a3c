"""Small real video files for the tests, in any codec."""

from fractions import Fraction

import av
import cv2
import numpy as np


def texture(height, width, seed=0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).random((height, width)), (0, 0), 1.5)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)


def swinging(kind, seed=0, seconds=1.6, fps=25, size=(96, 64)):
    """RGB frames of a textured square that swings ``across`` or ``down`` a textured scene."""
    scene, square = texture(64, 96, seed) // 2, texture(24, 24, seed + 1) // 2 + 120
    for frame in range(round(seconds * fps)):
        swing = 13 * np.sin(2 * np.pi * frame / fps + seed)
        x, y = (36 + swing, 20) if kind == "across" else (36, 20 + swing)
        move = np.array([[1, 0, x], [0, 1, y]], float)
        grey = cv2.warpAffine(
            square, move, (96, 64), scene.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )
        yield cv2.cvtColor(cv2.resize(grey, size), cv2.COLOR_GRAY2RGB)


def encode(path, frames, codec="libx264", pixels="yuv420p", fps=25, times=None, **extra):
    """Write a file. `times` are the frames' seconds.

    `extra` may give rotation, mirrored, aspect, muxer (its options), gop, title, and sound: a
    function that is given the container, adds a stream to it, and returns that stream's packets.
    """
    frames = list(frames)
    path.parent.mkdir(parents=True, exist_ok=True)
    quiet = {"x265-params": "log-level=none", "preset": "ultrafast"}
    options = {"libx264": {"crf": "12", "preset": "veryfast"}, "libx265": quiet}.get(codec, {})
    with av.open(path, "w", container_options=extra.get("muxer", {})) as container:
        stream = container.add_stream(codec, fps, options)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt = pixels
        if codec in ("mpeg2video", "mpeg4", "libvpx-vp9"):
            encoder.bit_rate = 2_000_000
        if "aspect" in extra:
            encoder.sample_aspect_ratio = Fraction(extra["aspect"])
        if "rotation" in extra:
            stream.set_display_rotation(extra["rotation"], hflip=extra.get("mirrored", False))
        if "gop" in extra:
            encoder.gop_size, encoder.max_b_frames = extra["gop"], 2
        if "title" in extra:
            container.metadata["title"] = extra["title"]
        if times is not None:
            encoder.time_base = Fraction(1, 1000)
        for packet in extra["sound"](container) if "sound" in extra else []:
            container.mux(packet)
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(1000 * times[index]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def beep(at, start=0, layout="mono", codec="aac"):
    """A track from second `start` to 4, silent but for a fifth of a second from `at`."""

    def packets(container):
        track = container.add_stream(codec, 48_000, layout=layout)
        times = np.arange(start * 48_000, 4 * 48_000) / 48_000
        wave = 0.5 * np.sin(2 * np.pi * 440 * times) * (abs(times - at - 0.1) < 0.1)
        channels = np.tile(wave.astype(np.float32), (track.codec_context.channels, 1))
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.time_base, frame.pts = 48_000, Fraction(1, 48_000), start * 48_000
        return track.encode(frame) + track.encode()

    return packets
