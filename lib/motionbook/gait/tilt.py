"""TILT: transform-invariant low-rank textures (Zhang, Ganesh, Liang and Ma, 2012).

A regular pattern seen square-on has low rank as a matrix. TILT looks for the warp that makes a
window of an image so, by solving equation 4 of the shadow paper::

    min ‖A‖* + λ‖E‖₁   subject to   image ∘ τ = A + E

A *window* is τ as a 3x3 matrix: it maps the square from -1 to 1 to pixels of the image.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.linalg import expm

from motionbook.errors import InputError
from motionbook.gait.robust_pca import principal_rows, shrink


@dataclass(frozen=True, eq=False)
class Rectified:
    """The window that TILT found, its contents as ``A + E``, and the objective at each step."""

    window: np.ndarray
    low_rank: np.ndarray
    sparse: np.ndarray
    objective: list[float]


def box_window(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """The window that shows an upright box."""
    return np.array(
        [[right - left, 0, right + left], [0, bottom - top, bottom + top], [0, 0, 2]]
    ) / 2  # fmt: skip


def look_through(image: np.ndarray, window: np.ndarray, size: int) -> np.ndarray:
    """``image ∘ τ``: what a window shows, as (size, size) floats. Outside the image is 0."""
    fine = 4 * size  # sample finely and average, since a window may span far more pixels
    to_image = window @ np.linalg.inv(box_window(-0.5, -0.5, fine - 0.5, fine - 0.5))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    seen = cv2.warpPerspective(np.asarray(image, np.float32), to_image, (fine, fine), flags=flags)
    return cv2.resize(seen, (size, size), interpolation=cv2.INTER_AREA).astype(float)


def shrink_singular_values(matrix: np.ndarray, amount: float) -> tuple[np.ndarray, float]:
    """Soft-threshold a matrix's singular values. Returns the new matrix and its nuclear norm.

    Parameters
    ----------
    matrix
        `M`, of shape (m, n) with m ≤ n.
    amount
        `t`, by which each singular value is lowered.

    Returns
    -------
    low_rank, nuclear
        The `A` that minimises ``½‖A − M‖² + t‖A‖*``, and ``‖A‖*``.

    Notes
    -----
    The chapter *Standing the shadow up with TILT* explains it.

    Examples
    --------
    >>> low_rank, nuclear = shrink_singular_values(np.diag([3.0, 0.5]), 1)
    >>> low_rank.round(2).tolist(), float(nuclear)
    ([[2.0, 0.0], [0.0, 0.0]], 2.0)
    """
    vectors, values = principal_rows(matrix)
    vectors, values = vectors[:, values > amount], values[values > amount]
    return (vectors * (1 - amount / values)) @ (vectors.T @ matrix), np.sum(values - amount)


def warp_jacobian(patch: np.ndarray, projective: bool) -> np.ndarray:
    """How a patch of unit norm changes with each way of bending its window: (pixels, 2 or 4).

    The ways are two shears, which together include rotation, and two of perspective. Shifts and
    stretches are left out: that holds the window's centre, area and side ratio, without which it
    could lower the rank by sliding off the pattern or zooming into a blank.

    Parameters
    ----------
    patch
        ``image ∘ τ``: square, and of norm 1.
    projective
        Whether to give the two columns of perspective too.

    Returns
    -------
    ndarray
        `J`, such that a small bend Δτ adds ``J Δτ`` to the flattened patch.

    Notes
    -----
    The chapter *Standing the shadow up with TILT* explains it.

    Examples
    --------
    Sliding rows sideways does nothing to level bands, so the first column is zero.

    >>> bands = np.outer([0, 1, 1, 0], np.ones(4)) / np.sqrt(8)
    >>> warp_jacobian(bands, projective=False).any(axis=0).tolist()
    [False, True]
    """
    axis = (2 * np.arange(len(patch)) + 1) / len(patch) - 1
    x, y = np.meshgrid(axis, axis)
    dy, dx = np.gradient(patch, axis[1] - axis[0])
    outward = dx * x + dy * y
    changes = [dx * y, dy * x, -outward * x, -outward * y][: 4 if projective else 2]
    jacobian = np.reshape(changes, (len(changes), -1)).T
    return jacobian - np.outer(patch, patch.ravel() @ jacobian)  # the norm stays 1


def solve_linearised(
    patch: np.ndarray, jacobian: np.ndarray, tolerance: float = 1e-3
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Minimise ``‖A‖* + λ‖E‖₁`` subject to ``patch + J Δτ = A + E``, by augmented Lagrangians.

    Returns `A`, `E`, Δτ and the minimum. λ is ``1 / √rows``.
    """
    weight, penalty = len(patch) ** -0.5, 1.25 / np.linalg.norm(patch, 2)
    least_squares = np.linalg.pinv(jacobian)
    moved, sparse, multiplier = patch, np.zeros_like(patch), np.zeros_like(patch)
    for _ in range(100):
        slack = multiplier / penalty
        low_rank, nuclear = shrink_singular_values(moved - sparse + slack, 1 / penalty)
        sparse = shrink(moved - low_rank + slack, weight / penalty)
        step = least_squares @ (low_rank + sparse - patch - slack).ravel()
        moved = patch + (jacobian @ step).reshape(patch.shape)
        gap = moved - low_rank - sparse
        if np.linalg.norm(gap) < tolerance:
            break
        multiplier += penalty * gap
        penalty *= 1.25
    return low_rank, sparse, step, float(nuclear + weight * np.abs(sparse).sum())


def tilt(
    image: np.ndarray,
    window: np.ndarray,
    *,
    projective: bool = True,
    size: int = 40,
    blur: float = 0.7,
    steps: int = 30,
) -> Rectified:
    """Bend a window until what it shows of an (H, W) image has the lowest rank nearby.

    Parameters
    ----------
    image
        The paper's GTI, or any grey picture.
    window
        Where to start. The search is local, so the start decides which minimum is found.
    projective
        Whether to undo perspective too, or only rotation and shear.
    size, blur
        The window is sampled `size` pixels square, and smoothed by a Gaussian of `blur` of them.

    Returns
    -------
    Rectified
        The window τ, the paper's GTI⁰ as `low_rank`, and its `E` as `sparse`.

    Notes
    -----
    The chapter *Standing the shadow up with TILT* explains it.

    Examples
    --------
    >>> y, x = np.mgrid[-100:100, -100:100]
    >>> board = ((x - 0.2 * y) // 25 + y // 25) % 2
    >>> window = tilt(board, box_window(50, 50, 150, 150), projective=False).window
    >>> round(float(window[0, 1] / window[1, 1]), 1)  # the shear
    0.2
    """
    objective: list[float] = []
    for _ in range(steps):
        patch = cv2.GaussianBlur(look_through(image, window, size), (0, 0), blur)
        norm = np.linalg.norm(patch)
        if norm == 0:
            raise InputError("TILT's window shows nothing but black")
        patch /= norm
        low_rank, sparse, step, value = solve_linearised(patch, warp_jacobian(patch, projective))
        objective.append(value)
        bend = np.zeros((3, 3))
        bend[[0, 1, 2, 2][: len(step)], [1, 0, 0, 1][: len(step)]] = step
        window = window @ expm(bend)
        if np.abs(step).max() < 1e-3:
            break
    return Rectified(window / window[2, 2], low_rank * norm, sparse * norm, objective)


def tilt_from_turns(
    image: np.ndarray, window: np.ndarray, *, projective: bool = True, size: int = 40
) -> Rectified:
    """TILT with a wider reach: try affine TILT from five turns of the window, and refine the best.

    A turn of up to 30° either way is found. Zhang et al. search for their start in a like way.
    """
    turns = (expm(np.cross(np.eye(3), [0, 0, angle])) for angle in np.radians(range(-24, 25, 12)))
    tries = [tilt(image, window @ turn, projective=False, size=size) for turn in turns]
    best = min(tries, key=lambda found: found.objective[-1])
    return tilt(image, best.window, size=size) if projective else best
