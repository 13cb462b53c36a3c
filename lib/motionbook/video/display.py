"""Turn decoded frames into what FFmpeg's player shows, with FFmpeg's own filters."""

from dataclasses import dataclass

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorTrc

from motionbook.errors import UnusableRecording
from motionbook.video.container import check_limits
from motionbook.video.picture import Size

_HIGH_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG
_TO_ORDINARY_RANGE = "scale=out_transfer=bt709:out_primaries=bt709:intent=relative_colorimetric"

# That filter takes seconds to set up, so graphs outlive their video. One in use is taken out, and
# so no other thread has it, and one that was interrupted is never used again.
_IDLE: dict[tuple[object, ...], Graph] = {}
_MOST_IDLE = 6


class Screen:
    """Where one stream is shown. Its size and its way up are settled by the first frame."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.codec = stream.codec_context
        self.stored = (self.codec.width, self.codec.height)
        self.aspect = stream.sample_aspect_ratio or 1
        self.turns: list[str] | None = None

    def show(self, frame: av.VideoFrame) -> "Shown":
        """The frame as a picture. Nothing is converted yet."""
        stored = (frame.width, frame.height)
        if self.turns is None:
            self.turns = _turns(frame)
            self.stored = self.stored if all(self.stored) else stored
            check_limits(*self.canvas, 0)
            if not all(self.canvas):
                raise UnusableRecording("the file gives its pixels no width")
        if stored == self.stored:
            return Shown(self, frame, ())
        aspect = self.codec.sample_aspect_ratio or 1
        return Shown(self, frame, _fit((round(frame.width * aspect), frame.height), self.canvas))

    @property
    def canvas(self) -> Size:
        """The size with square pixels, before any turn."""
        return round(self.stored[0] * self.aspect), self.stored[1]

    def turned(self, size: Size) -> Size:
        """A size after the turn, or before it."""
        return (size[1], size[0]) if "transpose" in (self.turns or []) else size

    def convert(self, frame: av.VideoFrame, filters: list[str]) -> np.ndarray:
        """Pass a frame through these filters, and then turn it upright."""
        return _filter(frame, *filters, *(self.turns or []))


@dataclass(frozen=True)
class Shown:
    """A decoded frame as a picture. It is cropped and shrunk before its colours are converted."""

    screen: Screen
    frame: av.VideoFrame
    fitting: tuple[str, ...]

    @property
    def size(self) -> Size:
        return self.screen.turned(self.screen.canvas)

    def pixels(self, size: Size, margins: Size = (0, 0)) -> np.ndarray:
        (width, height), (x, y) = self.screen.turned(size), self.screen.turned(margins)
        across, down = self.screen.canvas
        crop = f"crop=round(iw*{across - 2 * x}/{across}):{down - 2 * y}:exact=1"
        method = "area" if height < down - 2 * y else "bilinear"
        filters = [*self.fitting, crop, f"scale={width}:{height}:flags={method}"]
        if self.frame.color_trc in _HIGH_RANGE:
            filters += ["format=rgb48le", _TO_ORDINARY_RANGE]
        return self.screen.convert(self.frame, [*filters, "format=rgb24"])

    def brightness(self) -> np.ndarray:
        scale = "scale={}:{}:flags=neighbor".format(*self.screen.canvas)
        return self.screen.convert(self.frame, [*self.fitting, scale, "format=gray"])


def _turns(frame: av.VideoFrame) -> list[str]:
    """The filters that do what a frame's display matrix asks, to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    # The point (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    sideways = abs(b) > abs(a)
    across, down = (c, b) if sideways else (a, d)
    needed = {"transpose": sideways, "hflip": across < 0, "vflip": down < 0}
    return [name for name in needed if needed[name]]


def _fit(size: Size, canvas: Size) -> tuple[str, ...]:
    """The filters that fit a frame of another size into the canvas, in proportion, on black."""
    scale = min(canvas[0] / max(size[0], 1), canvas[1] / size[1])
    width, height = (max(round(side * scale), 1) for side in size)
    pad = f"pad={canvas[0]}:{canvas[1]}:-1:-1"
    return f"scale={width}:{height}:flags=area", "format=rgb24", pad


def _filter(frame: av.VideoFrame, *filters: str) -> np.ndarray:
    """Pass a frame through a chain of filters."""
    source = (
        f"buffer=video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}"
        f":colorspace={frame.colorspace}:range={frame.color_range}:time_base=1/25"
    )
    chain = (source, *filters, "buffersink")
    key = (*chain, frame.color_trc, frame.color_primaries)
    graph = _IDLE.pop(key, None) or _graph(*chain)
    graph.vpush(frame)
    pixels = np.array(graph.vpull().to_ndarray(), order="C")
    _IDLE[key] = graph
    for stale in list(_IDLE)[:-_MOST_IDLE]:
        _IDLE.pop(stale, None)
    return pixels


def _graph(*filters: str) -> Graph:
    """A chain of filters, each written as FFmpeg writes it: ``name=options``."""
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(*(graph.add(*text.split("=", 1)) for text in filters)).configure()
    return graph
