"""Linear dynamic systems (equation 5 of the dance paper): z' = A z + noise, I = mean + C z.

A system of order n that outputs p values is one (n + p, n) array: A on top of C.
"""

import numpy as np

MAX_RADIUS = 0.9999


def matrices(systems: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split (..., n + p, n) systems into A (..., n, n) and C (..., p, n)."""
    order = systems.shape[-1]
    return systems[..., :order, :], systems[..., order:, :]


def identify(frames: np.ndarray, order: int = 3) -> np.ndarray:
    """Fit a stable system to (F, p) frames, by the PCA method of Doretto et al. (2003).

    C holds the first principal components, and A regresses each state on the one before. If the
    frames vary in fewer than `order` directions, the spare columns are 0.

    Parameters
    ----------
    frames : (F, p) array
        The paper's I(t), with a frame's pixels or word counts in each row.
    order : int
        The length n of the state z.

    Returns
    -------
    system : (n + p, n) array
        A on top of C. :func:`matrices` parts them.

    Notes
    -----
    The chapter *Video as a dynamic system* explains it.

    Examples
    --------
    >>> wave = np.sin(2 * np.pi * (np.arange(15) / 15 - np.arange(50)[:, None] / 10))
    >>> a, c = matrices(identify(wave, order=2))
    >>> round(2 * np.pi / np.angle(np.linalg.eigvals(a)).max())  # the period
    10
    """
    centred = frames - frames.mean(axis=0, dtype=float)
    # F is far below p, so the SVD comes cheaply from the frames' F x F inner products.
    energy, vectors = np.linalg.eigh(centred @ centred.T)
    energy, vectors = energy[::-1][:order], vectors[:, ::-1][:, :order]
    rank = int((energy > 1e-10 * max(energy[0], 1e-10)).sum())
    size = np.sqrt(energy[:rank])
    states = vectors[:, :rank] * size
    system = np.zeros((order + frames.shape[1], order))
    system[:rank, :rank] = stabilise(np.linalg.lstsq(states[:-1], states[1:])[0].T)
    system[order:, :rank] = centred.T @ vectors[:, :rank] / size
    return system


def stabilise(a: np.ndarray) -> np.ndarray:
    """Shrink an (n, n) matrix A, if need be, until all of its poles are inside the unit circle.

    Parameters
    ----------
    a : (n, n) array
        The dynamics A.

    Returns
    -------
    stable : (n, n) array
        A multiple of A, with no eigenvalue larger than 0.9999.

    Notes
    -----
    The chapter *Video as a dynamic system* explains it.

    Examples
    --------
    >>> stabilise(np.diag([2.0, 1.0])).round(2).tolist()
    [[1.0, 0.0], [0.0, 0.5]]
    """
    radius = np.abs(np.linalg.eigvals(a)).max(initial=MAX_RADIUS)
    return a * (MAX_RADIUS / radius)


def has_full_rank(system: np.ndarray) -> bool:
    """Whether :func:`identify` found as many directions as the system's order."""
    return bool(matrices(system)[1][:, -1].any())


def synthesise(system: np.ndarray, frames: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Run equation 5 for `count` new frames, (count, p), from the system fitted to (F, p) `frames`.

    The noise has the covariance of what the fit failed to predict.

    Parameters
    ----------
    system : (n + p, n) array
        A on top of C, from :func:`identify`.
    frames : (F, p) array
        They give the mean frame, the first state and the size of the noise.
    count : int
        How many frames to make.
    seed : int
        Of the noise.

    Returns
    -------
    made : (count, p) array
        The frames I(t).

    Notes
    -----
    The chapter *Video as a dynamic system* explains it.

    Examples
    --------
    >>> wave = np.sin(2 * np.pi * (np.arange(15) / 15 - np.arange(50)[:, None] / 10))
    >>> np.allclose(synthesise(identify(wave, 2), wave, count=20), wave[:20], atol=0.01)
    True
    """
    (a, c), mean = matrices(system), frames.mean(axis=0)
    states = (frames - mean) @ c
    errors = states[1:] - states[:-1] @ a.T
    noise = np.random.default_rng(seed).normal(size=(count, len(errors))) @ errors
    new = [states[0]]
    for push in noise[1:] / np.sqrt(len(errors)):
        new.append(a @ new[-1] + push)
    return mean + np.array(new) @ c.T
