"""The bag of words (section 2.1 of the dance paper): a codebook, and counts of its words."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

_ROWS_AT_ONCE = 1024


def learn_codebook(descriptors: np.ndarray, words: int, passes: int, seed: int = 0) -> np.ndarray:
    """The (K, D) k-means centres of (N, D) descriptors, where K is `words`, or N if that is less.

    Seeding is random, since k-means++ would cost more than all the `passes` together.

    Parameters
    ----------
    descriptors : (N, D) array
        From training recordings alone.
    words : int
        The paper's K.
    passes : int
        The most rounds of k-means.
    seed : int
        Chooses the descriptors at which the centres start.

    Returns
    -------
    codebook : (K, D) array
        A word in each row.

    Notes
    -----
    The chapter *A bag of words* explains it.

    Examples
    --------
    >>> codebook = learn_codebook(np.array([[0.0], [2], [10], [12]]), words=2, passes=5)
    >>> sorted(codebook.round(6).tolist())
    [[1.0], [11.0]]
    """
    from sklearn.cluster import KMeans  # slow to import, and only training needs it

    kmeans = KMeans(
        min(words, len(descriptors)), init="random", n_init=1, max_iter=passes, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # repeated rows
        return kmeans.fit(descriptors).cluster_centers_


def nearest_word(descriptors: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """The index (N,) of the codeword nearest each of (N, D) descriptors.

    ‖x - c‖² is least where x·c - ‖c‖²/2 is greatest, so this is one matrix product.

    Parameters
    ----------
    descriptors : (N, D) array
        The x above.
    codebook : (K, D) array
        The c above.

    Returns
    -------
    indices : (N,) int array
        Rows of `codebook`.

    Notes
    -----
    The chapter *A bag of words* explains it.

    Examples
    --------
    >>> nearest_word(np.array([[0.0], [9], [4]]), np.array([[1.0], [11]])).tolist()
    [0, 1, 0]
    """
    half_norms = (codebook**2).sum(axis=1) / 2
    blocks = np.split(descriptors, range(_ROWS_AT_ONCE, len(descriptors), _ROWS_AT_ONCE))
    return np.concatenate([(block @ codebook.T - half_norms).argmax(axis=1) for block in blocks])


def word_histogram(indices: np.ndarray, words: int) -> np.ndarray:
    """How often each of `words` words occurs among `indices`, as (K,) shares that sum to 1.

    Parameters
    ----------
    indices : (N,) int array
        The word of each of a recording's descriptors.
    words : int
        The paper's K.

    Returns
    -------
    histogram : (K,) array
        The s of equation 3. With no descriptors it is all zeros.

    Notes
    -----
    The chapter *A bag of words* explains it.

    Examples
    --------
    >>> word_histogram(np.array([0, 2, 2, 2]), words=3).tolist()
    [0.25, 0.0, 0.75]
    """
    return np.bincount(indices, minlength=words) / max(len(indices), 1)
