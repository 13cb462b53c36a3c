"""A codebook of systems (Ravichandran et al., 2013; section 2.3 of the dance paper)."""

import numpy as np

from motionbook.dance.martin import martin_distances
from motionbook.dance.words import learn_codebook, nearest_word


def classical_mds(distances: np.ndarray, dimensions: int) -> np.ndarray:
    """(N, dimensions) points whose distances approximate the (N, N) `distances`.

    Negative eigenvalues are the part that no Euclidean space can hold. They are dropped.

    Parameters
    ----------
    distances : (N, N) array
        Symmetric, with zeros on the diagonal.
    dimensions : int
        How many coordinates to keep, of the N that there are.

    Returns
    -------
    points : (N, dimensions) array
        Centred on the origin, widest coordinate first. Each coordinate's sign is arbitrary.

    Notes
    -----
    The chapter *A bag of systems* explains it.

    Examples
    --------
    >>> points = classical_mds(np.array([[0.0, 1, 5], [1, 0, 4], [5, 4, 0]]), dimensions=1)
    >>> np.abs(points).round(6).tolist()
    [[2.0], [1.0], [3.0]]
    """
    squared = distances**2
    products = -(squared - squared.mean(0) - squared.mean(1)[:, None] + squared.mean()) / 2
    values, vectors = np.linalg.eigh(products)
    return (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :dimensions]


def system_codebook(systems: np.ndarray, words: int, dimensions: int, seed: int = 0) -> np.ndarray:
    """Up to `words` of the (N, n + p, n) systems: those nearest the k-means centres after MDS.

    Parameters
    ----------
    systems : (N, n + p, n) array
        From training recordings alone.
    words : int
        How many codewords are wanted. The paper has 70.
    dimensions : int
        Of the space in which MDS places the systems.
    seed : int
        Of k-means.

    Returns
    -------
    codebook : (K, n + p, n) array
        K is less than `words` if two centres pick one system.

    Notes
    -----
    The chapter *A bag of systems* explains it.

    Examples
    --------
    >>> systems = np.array([[[pole], [1]] for pole in (0.1, 0.15, 0.2, 0.88, 0.9, 0.92)])
    >>> system_codebook(systems, words=2, dimensions=2)[:, 0, 0].tolist()
    [0.15, 0.9]
    """
    points = classical_mds(martin_distances(systems), dimensions)
    centres = learn_codebook(points, words, passes=50, seed=seed)
    return systems[np.unique(nearest_word(centres, points))]


def nearest_system(systems: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """The index (N,) of the codeword nearest each system, by Martin distance."""
    return martin_distances(systems, codebook).argmin(axis=1)
