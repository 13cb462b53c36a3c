"""Split a flow into a part that spreads and a part that swirls, and find where it spreads most."""

from functools import lru_cache

import cv2
import numpy as np
import scipy


def _wave_vectors(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """(kx, ky) in radians a pixel, which keeps directions true in a frame of any shape."""
    kx, ky = scipy.fft.rfftfreq(width)[None, :], scipy.fft.fftfreq(height)[:, None]
    # An even side has a wave that alternates each pixel. It has no slope at any of them.
    kx, ky = (2 * np.pi * np.where(np.abs(k) < 0.5 - 1e-9, k, 0) for k in (kx, ky))
    return kx, ky


@lru_cache(maxsize=4)
def _poisson_gains(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """-i k / |k|²: what each wave of u, and of v, adds to the potential."""
    kx, ky = _wave_vectors(height, width)
    squared = kx**2 + ky**2
    squared[squared == 0] = 1
    return -1j * kx / squared, -1j * ky / squared


def velocity_potential(flow: np.ndarray) -> np.ndarray:
    """The (H, W) potential φ whose gradient is the irrotational part of a (2, H, W) flow.

    It solves ∇²φ = div(flow), with periodic borders. A source is a minimum, and a sink a maximum.

    Parameters
    ----------
    flow : (2, H, W) array
        The flow w.

    Returns
    -------
    potential : (H, W) array
        φ, with a mean of 0.

    Notes
    -----
    The chapter *Streaklines* explains it.

    Examples
    --------
    >>> place = np.indices((21, 21))[::-1] - 10
    >>> source = place * np.exp(-(place**2).sum(axis=0) / 8)
    >>> divmod(int(velocity_potential(source).argmin()), 21)
    (10, 10)
    """
    of_u, of_v = _poisson_gains(*flow.shape[1:])
    u, v = scipy.fft.rfft2(flow)
    return scipy.fft.irfft2(of_u * u + of_v * v, flow.shape[1:])


def helmholtz(flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The irrotational and solenoidal parts of a (2, H, W) flow. Its mean belongs to neither.

    Parameters
    ----------
    flow : (2, H, W) array
        The flow w, taken to wrap round at the borders.

    Returns
    -------
    irrotational : (2, H, W) array
        ∇φ, which spreads and gathers.
    solenoidal : (2, H, W) array
        The part that swirls, and has no divergence.

    Notes
    -----
    The chapter *Streaklines* explains it.

    Examples
    --------
    >>> wave = np.tile(np.sin(2 * np.pi * np.arange(8) / 8), (8, 1))  # it varies along x
    >>> spreading, swirling = helmholtz(np.array([wave, wave]))
    >>> np.allclose(spreading, [wave, 0 * wave]), np.allclose(swirling, [0 * wave, wave])
    (True, True)
    """
    potential = scipy.fft.rfft2(velocity_potential(flow))
    slopes = [1j * k * potential for k in _wave_vectors(*flow.shape[1:])]
    irrotational = scipy.fft.irfft2(np.array(slopes), flow.shape[1:])
    return irrotational, flow - flow.mean(axis=(1, 2), keepdims=True) - irrotational


def critical_points(potential: np.ndarray, count: int = 5, region: int = 10) -> np.ndarray:
    """The (x, y) of an (H, W) potential's `count` strongest extrema, as (N, 2), strongest first.

    An extremum is the highest or lowest point of its region. A flat potential has none.

    Parameters
    ----------
    potential : (H, W) array
        φ, from :func:`velocity_potential`.
    count : int
        The most points to return.
    region : int
        The side of the square that an extremum must top, in pixels.

    Returns
    -------
    points : (N, 2) int array
        N is at most `count`.

    Notes
    -----
    The chapter *Streaklines* explains it.

    Examples
    --------
    >>> potential = np.zeros((30, 30))
    >>> potential[5, 8], potential[20, 22] = 1, -2
    >>> critical_points(potential, count=2).tolist()
    [[22, 20], [8, 5]]
    """
    potential = potential.astype(np.float32)
    neighbours = np.ones((region + 1, region + 1), np.uint8)
    highest, lowest = cv2.dilate(potential, neighbours), cv2.erode(potential, neighbours)
    extreme = ((potential == highest) | (potential == lowest)) & (highest - lowest > 1e-3)
    y, x = divmod(np.flatnonzero(extreme), potential.shape[1])
    strongest = np.argsort(-np.abs(potential[y, x]), kind="stable")[:count]
    return np.column_stack([x, y])[strongest]
