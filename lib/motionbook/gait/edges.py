"""An energy image of the outline, which keeps the way that each edge faces.

After Hofmann and Rigoll's gradient histogram energy image. The ordinary energy image averages
first, which blurs a swinging leg to a grey fan. This one finds the edges first.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

DIRECTIONS = 12
CELL = 4  # pixels


def pooled(images: np.ndarray) -> np.ndarray:
    """(N, H, W) images averaged over cells with soft borders: (N, H / 4, W / 4)."""
    smooth = gaussian_filter(images, (0, CELL / 2, CELL / 2))
    return smooth[:, CELL // 2 :: CELL, CELL // 2 :: CELL]


def edge_energy(aligned: np.ndarray) -> np.ndarray:
    """How much edge of each direction passes each pixel of (T, H, W) silhouettes: (12, H, W).

    Direction 0 has the body on the right of the edge, and direction 3 has it below.
    """
    down, across = np.gradient(gaussian_filter(aligned, (0, 1, 1)), axis=(1, 2))
    strength = np.hypot(across, down)
    time, y, x = np.nonzero(strength > 1e-3)
    turn = np.arctan2(down[time, y, x], across[time, y, x]) * DIRECTIONS / (2 * np.pi)
    energy = np.zeros((DIRECTIONS, *aligned.shape[1:]))
    for direction in (np.floor(turn), np.floor(turn) + 1):  # the two nearest share the vote
        vote = strength[time, y, x] * (1 - np.abs(turn - direction))
        np.add.at(energy, (direction.astype(int) % DIRECTIONS, y, x), vote.astype(float))
    return energy / len(aligned)
