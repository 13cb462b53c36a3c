"""Streaklines (Mehran et al., 2010; section 2.2 of the dance paper).

A streakline of length L has shape (L, 2). Row a is where the particle that left its seed a frames
ago is now, so row 0 is the seed.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from motionbook.dance.helmholtz import critical_points, velocity_potential
from motionbook.errors import InputError, UnusableRecording
from motionbook.support.compiled import kernel

ENCODINGS = ("positions", "offsets", "differences", "normalised")


@kernel(fastmath=True)
def advect(particles: np.ndarray, flow: np.ndarray) -> None:
    """Equation 4: add to (N, 2) particles, in place, the (2, H, W) flow where each one is.

    The flow is interpolated bilinearly. A particle that has left the frame stays put.
    """
    _, height, width = flow.shape
    for i in range(len(particles)):
        x, y = particles[i, 0], particles[i, 1]
        if 0 <= x <= width - 1 and 0 <= y <= height - 1:
            left, top = min(int(x), width - 2), min(int(y), height - 2)
            fx, fy = x - left, y - top
            for c in range(2):
                upper = (1 - fx) * flow[c, top, left] + fx * flow[c, top, left + 1]
                lower = (1 - fx) * flow[c, top + 1, left] + fx * flow[c, top + 1, left + 1]
                particles[i, c] += (1 - fy) * upper + fy * lower


def streaklines(seeds: np.ndarray, flows: Sequence[np.ndarray]) -> np.ndarray:
    """The (N, L, 2) streaklines of (N, 2) seeds after L - 1 flows, which come oldest first.

    Parameters
    ----------
    seeds : (N, 2) array
        Where particles are released, as (x, y).
    flows : sequence of (2, H, W) float32 arrays
        The (u, v) of equation 4, for each of L - 1 frames.

    Returns
    -------
    lines : (N, L, 2) float32 array
        Where each seed's particles are now, the newest first.

    Notes
    -----
    The chapter *Streaklines* explains it.

    Examples
    --------
    >>> right = np.float32([np.ones((9, 9)), np.zeros((9, 9))])
    >>> streaklines(np.array([[2, 2]]), [right, right[::-1]]).tolist()  # right, then down
    [[[2.0, 2.0], [2.0, 3.0], [3.0, 3.0]]]
    """
    particles = np.tile(seeds.astype(np.float32), (len(flows) + 1, 1, 1))  # oldest first
    for released, flow in enumerate(flows, 1):
        advect(particles[:released].reshape(-1, 2), flow)
    return particles[::-1].swapaxes(0, 1)


def region_seeds(centres: np.ndarray, size: tuple[int, ...], region: int = 10) -> np.ndarray:
    """Each pixel (x, y), once, of the squares round (N, 2) centres in a frame of (H, W) `size`."""
    chosen = np.zeros(size, bool)
    for x, y in centres - region // 2:
        chosen[max(y, 0) : y + region, max(x, 0) : x + region] = True
    return np.column_stack(divmod(np.flatnonzero(chosen), size[1])[::-1])


def critical_streaklines(
    flows: Iterable[np.ndarray], length: int = 20, points: int = 5, region: int = 10
) -> Iterator[np.ndarray]:
    """For each frame, yield the (N, L, 2) streaklines round the flow's critical points.

    The paper releases particles at every pixel and then selects. We hold the last L - 1 flows,
    select first, and replay those flows for the selected seeds alone. The streaklines are the same.
    """
    return (release[:] for release in critical_releases(flows, length, points, region))


@dataclass(frozen=True)
class Release:
    """A frame's (N, 2) seeds and the flows before it. Indexing traces only the chosen seeds."""

    seeds: np.ndarray
    flows: tuple[np.ndarray, ...]

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, chosen: np.ndarray | slice) -> np.ndarray:
        return streaklines(self.seeds[chosen], self.flows)


def critical_releases(
    flows: Iterable[np.ndarray], length: int, points: int, region: int
) -> Iterator[Release]:
    """The batches of :func:`critical_streaklines`, not yet traced, for a sample to choose from."""
    if length < 2:
        raise InputError(f"a streakline needs at least 2 particles, not {length}")
    recent: deque[np.ndarray] = deque(maxlen=length - 1)
    for flow in flows:
        recent.append(flow)
        if len(recent) == length - 1:
            centres = critical_points(velocity_potential(flow), points, region)
            yield Release(region_seeds(centres, flow.shape[1:], region), tuple(recent))
    if len(recent) < length - 1:
        raise UnusableRecording(f"too short: a streakline needs {length} frames")


def encode_streaklines(lines: np.ndarray, encoding: str = "differences") -> np.ndarray:
    """(N, L, 2) streaklines as (N, D) vectors, in one of :data:`ENCODINGS`.

    They are the particles' places in the frame, their offsets from the seed, the steps from each to
    the next, or those steps over their total length, as in equation 1.

    Parameters
    ----------
    lines : (N, L, 2) array
        Streaklines, each from its seed.
    encoding : str
        ``positions``, ``offsets``, ``differences`` or ``normalised``.

    Returns
    -------
    vectors : (N, D) array
        D is 2L for the first two encodings, and 2(L - 1) for the others.

    Notes
    -----
    The chapter *Streaklines* explains it.

    Examples
    --------
    >>> encode_streaklines(np.array([[[2, 2], [2, 3], [3, 3]]])).tolist()
    [[0, 1, 1, 0]]
    """
    if encoding not in ENCODINGS:
        raise InputError(f"encoding must be one of {', '.join(ENCODINGS)}, not {encoding!r}")
    if encoding == "offsets":
        lines = lines - lines[:, :1]
    elif encoding != "positions":
        lines = np.diff(lines, axis=1)
    if encoding == "normalised":
        lines = lines / (np.linalg.norm(lines, axis=2).sum(axis=1)[:, None, None] + 1e-6)
    return lines.reshape(len(lines), lines.shape[1] * 2)
