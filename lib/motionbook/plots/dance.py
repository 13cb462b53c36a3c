"""Pictures of dances, flow and tracks, and the clip that the dance chapters follow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import cv2
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_rgb

from motionbook.benchmark.results import Result
from motionbook.dance.trajectories import tracks_so_far
from motionbook.datasets.recording import Recording
from motionbook.plots.page import plain, say
from motionbook.plots.pictures import as_rgb
from motionbook.plots.style import COLOURS
from motionbook.synthetic.choreography import Choreography

FOLLOWED = "hasaposerviko/hasaposerviko-1"
_YELLOW = tuple(255 * channel for channel in to_rgb(COLOURS[7]))


def followed_clip(recordings: Sequence[Recording]) -> Recording:
    """The recording that the chapters follow, or the first of a set that lacks it."""
    return next((each for each in recordings if each.name == FOLLOWED), recordings[0])


def say_verdict(result: Result, recording: Recording) -> None:
    """Say what a method called a recording when that was held out."""
    decision = next((d for d in result.decisions if d.recording == recording.name), None)
    clip = f"our clip, {plain(recording.name)}"
    if decision is None or not decision.rank:
        say(f"This run gave no answer for {clip}.")
        return
    place = f"The true class came in place {decision.rank} of {len(result.classes)}."
    verdict = "That is right." if decision.rank == 1 else f"That is wrong. {place}"
    say(f"With {clip}, held out, the method calls it **{plain(decision.predicted)}**. {verdict}")


def mosaic(clips: Mapping[str, Iterable[np.ndarray]], columns: int = 3) -> Iterator[np.ndarray]:
    """Play clips together, in rows of `columns`, each under its name."""
    width, height, title = 192, 144, 26
    rows, columns = -(-len(clips) // columns), min(columns, len(clips))
    for frames in zip(*clips.values()):
        sheet = np.full((rows * (title + height), columns * (width + 4), 3), 255, np.uint8)
        for index, (name, frame) in enumerate(zip(clips, frames)):
            top, left = index // columns * (title + height) + title, index % columns * (width + 4)
            tile = cv2.resize(as_rgb(frame), (width, height), interpolation=cv2.INTER_AREA)
            sheet[top : top + height, left : left + width] = tile
            cv2.putText(
                sheet,
                name,
                (left, top - 6),
                cv2.FONT_HERSHEY_DUPLEX,
                0.6,
                (0, 0, 0),
                1,
                cv2.LINE_AA,
            )
        yield sheet


def plot_steps(dances: Sequence[Choreography], pulses: int) -> None:
    """The first `pulses` of each dance: a box for each move, and a line between bars."""
    _, axes = plt.subplots(len(dances), figsize=(6.8, 0.5 + 1.05 * len(dances)), sharex=True)
    for ax, dance in zip(axes, dances):
        start = 0
        for move in dance.moves * pulses:
            if start + move.pulses > pulses:
                break
            colour = COLOURS[5] if move.foot == "left" else COLOURS[3]
            ax.barh(0, move.pulses, 1, start, color=colour, edgecolor="white")
            text = f"{move.foot[0].upper()}\n{move.action.removeprefix('step ')}"
            ax.text(start + move.pulses / 2, 0, text, ha="center", va="center")
            start += move.pulses
        ax.vlines(range(0, pulses + 1, sum(dance.meter)), -0.65, 0.65, color="black")
        ax.set(title=f"{dance.name}: {' + '.join(map(str, dance.meter))}", yticks=[])
        ax.spines["left"].set_visible(False)
    axes[-1].set(xlabel="pulses", xlim=(-0.05, pulses + 0.05))


def plot_arrows(ax: Axes, flow: np.ndarray, every: int, zoom: float, colour: str = "black") -> None:
    """Draw one in `every` of a (2, H, W) flow's arrows each way, `zoom` times as long as it is."""
    grid = np.s_[:, every // 2 :: every, every // 2 :: every]
    y, x = np.indices(flow.shape[1:])[grid]
    ax.quiver(x, y, *flow[grid], angles="xy", scale_units="xy", scale=1 / zoom, color=colour)


def flow_colours(flow: np.ndarray, fastest: float = 2.0) -> np.ndarray:
    """A (2, H, W) flow as RGB: hue is direction, from white at rest to full colour at `fastest`."""
    hue = np.arctan2(flow[1], flow[0]) / (2 * np.pi) % 1
    strength = np.minimum(np.hypot(*flow) / fastest, 1)
    return as_rgb(hsv_to_rgb(np.dstack([hue, strength, np.ones_like(hue)])))


def flow_key(side: int) -> np.ndarray:
    """The key to :func:`flow_colours`: a place has the colour of a move from the centre to it."""
    centre = side // 2
    flow = (np.indices((side, side))[::-1] - centre) / (0.45 * side)
    key = flow_colours(flow * (np.hypot(*flow) <= 1), fastest=1)
    for way in [(1, 0), (0, 1), (-1, 0), (0, -1)]:
        x, y = (round(centre + 0.4 * side * each) for each in way)
        cv2.arrowedLine(key, (centre, centre), (x, y), (0, 0, 0), 1, cv2.LINE_AA, tipLength=0.15)
    return key


def draw_lines(frame: np.ndarray, lines: np.ndarray, height: int = 288) -> np.ndarray:
    """A dimmed copy of a frame, scaled to `height`, with (N, points, 2) lines drawn on it."""
    zoom = height / len(frame)
    picture = (0.7 * cv2.resize(as_rgb(frame), None, fx=zoom, fy=zoom)).astype(np.uint8)
    points = np.rint(16 * ((lines + 0.5) * zoom - 0.5)).astype(np.int32, order="C")
    return cv2.polylines(picture, list(points), False, _YELLOW, 1, cv2.LINE_AA, shift=4)


def with_tracks(frames: Iterable[np.ndarray], rows: np.ndarray) -> Iterator[np.ndarray]:
    """Each frame, with the tracks of `rows` that pass through it, as far as they have come."""
    return (draw_lines(frame, tracks_so_far(rows, index)) for index, frame in enumerate(frames))
