"""The chi-squared kernel (equations 2 and 3 of the dance paper), and the one-versus-all SVM."""

import numpy as np


def chi2_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 3, D = ½ Σ (s - t)² / (s + t), between (N, K) and (M, K) histograms: (N, M).

    Parameters
    ----------
    first, second : (N, K) and (M, K) arrays
        The histograms s and t, one in each row. A word that neither has adds nothing.

    Returns
    -------
    distances : (N, M) array
        D, which is at most 1 between histograms that sum to 1.

    Notes
    -----
    The chapter *A bag of words* explains it.

    Examples
    --------
    >>> chi2_distances([[0.5, 0.5, 0]], [[0, 0.5, 0.5], [0, 0, 1]]).tolist()
    [[0.5, 1.0]]
    """
    from sklearn.metrics.pairwise import additive_chi2_kernel  # slow to import

    return -additive_chi2_kernel(np.array(first, float), np.array(second, float)) / 2


def mean_distance(histograms: np.ndarray) -> float:
    """A of equation 2: the mean distance between different training histograms (N, K)."""
    pairs = np.triu_indices(len(histograms), 1)
    return float(chi2_distances(histograms, histograms)[pairs].mean()) or 1.0


def chi2_kernel(first: np.ndarray, second: np.ndarray, scale: float) -> np.ndarray:
    """Equation 2, K = exp(-D / A), with `scale` as A: (N, M).

    Parameters
    ----------
    first, second : (N, K) and (M, K) arrays
        Histograms, one in each row.
    scale : float
        The paper's A, from :func:`mean_distance`.

    Returns
    -------
    kernel : (N, M) array
        1 for equal histograms, and 1/e for those that are A apart.

    Notes
    -----
    The chapter *A bag of words* explains it.

    Examples
    --------
    >>> chi2_kernel([[1, 0]], [[1, 0], [0, 1]], scale=1).round(2).tolist()
    [[1.0, 0.37]]
    """
    return np.exp(-chi2_distances(first, second) / scale)


def one_versus_all(kernel: np.ndarray, member: np.ndarray, cost: float) -> tuple[np.ndarray, ...]:
    """Train an SVM for each column of the boolean (N, classes) `member`, on an (N, N) kernel.

    A sample whose kernel with the training samples is k scores ``k @ weights + offsets``.

    Parameters
    ----------
    kernel : (N, N) array
        The similarity of each pair of training samples.
    member : (N, classes) bool array
        Whether each sample is of each class.
    cost : float
        The SVM's C: the charge for a sample on the wrong side of the margin.

    Returns
    -------
    weights : (N, classes) array
        Each SVM's α, which is 0 except at its support vectors.
    offsets : (classes,) array
        Each SVM's b.

    Notes
    -----
    The chapter *Classifiers* explains it.

    Examples
    --------
    >>> weights, offsets = one_versus_all(np.eye(2), np.eye(2, dtype=bool), cost=100)
    >>> ([0.9, 0.1] @ weights + offsets).round(2).tolist()
    [0.8, -0.8]
    """
    from sklearn.svm import SVC  # slow to import, and only training needs it

    weights, offsets = np.zeros(member.shape), np.zeros(member.shape[1])
    for index, inside in enumerate(member.T):
        svm = SVC(C=cost, kernel="precomputed").fit(kernel, inside)
        weights[svm.support_, index], offsets[index] = svm.dual_coef_[0], svm.intercept_[0]
    return weights, offsets
