"""Fisher vectors (Perronnin et al., 2010): how a recording's descriptors pull on a mixture model.

A mixture of K Gaussians in D dimensions is one (K, 1 + 2D) array: weight, mean and variance.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning


def learn_projection(descriptors: np.ndarray) -> np.ndarray:
    """The (D, D // 2) principal axes of (N, D) descriptors. They make diagonal Gaussians fit."""
    _, axes = np.linalg.eigh(np.cov(descriptors, rowvar=False, bias=True))
    return axes[:, ::-1][:, : descriptors.shape[1] // 2].copy()


def learn_mixture(points: np.ndarray, components: int, passes: int, seed: int = 0) -> np.ndarray:
    """Fit Gaussians with diagonal covariance to (N, D) points, by expectation maximisation."""
    from sklearn.mixture import GaussianMixture  # slow to import, and only training needs it

    model = GaussianMixture(
        max(min(components, len(points) // 10), 1),
        covariance_type="diag",
        reg_covar=1e-3 * points.var(axis=0).mean() + 1e-12,
        max_iter=passes,
        init_params="random_from_data",
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # passes are capped
        model.fit(points)
    return np.column_stack([model.weights_, model.means_, model.covariances_])


def fisher_vector(points: np.ndarray, mixture: np.ndarray) -> np.ndarray:
    """The (2 K D,) gradient of (N, D) points' log-likelihood in the means and deviations.

    With responsibilities γ and z = (x - μ) / σ, it is Σ γ z / (N √w), and Σ γ (z² - 1) / (N √(2w)).

    Parameters
    ----------
    points : (N, D) array
        One recording's descriptors x.
    mixture : (K, 1 + 2D) array
        Each Gaussian's weight w, mean μ and variance σ².

    Returns
    -------
    vector : (2 K D,) array
        The pull on every mean, and then the pull on every deviation.

    Notes
    -----
    The chapter *Improved trajectories and Fisher vectors* explains it.

    Examples
    --------
    >>> fisher_vector(np.array([[1.0], [1.0]]), np.array([[1.0, 0, 1]])).tolist()
    [1.0, 0.0]
    """
    size = points.shape[1]
    weight, mean, variance = mixture[:, :1], mixture[:, 1 : 1 + size], mixture[:, 1 + size :]
    constant = np.log(weight[:, 0]) - (np.log(variance) + mean**2 / variance).sum(axis=1) / 2
    powers = _powers(points)
    gamma = _softmax(np.column_stack([mean / variance, -0.5 / variance, constant]) @ powers)
    sums = gamma @ powers.T
    s1, s2, s0 = sums[:, :size], sums[:, size:-1], sums[:, -1:]
    by_mean = (s1 - mean * s0) / np.sqrt(variance * weight)
    by_deviation = ((s2 - 2 * mean * s1 + mean**2 * s0) / variance - s0) / np.sqrt(2 * weight)
    return np.concatenate([by_mean.ravel(), by_deviation.ravel()]) / max(len(points), 1)


def _powers(points: np.ndarray) -> np.ndarray:
    """x, x² and 1 of (N, D) points, as (2D + 1, N). A Gaussian's logarithm is linear in them."""
    count, size = points.shape
    powers = np.empty((2 * size + 1, count), points.dtype)
    powers[:size], powers[-1] = points.T, 1
    np.square(powers[:size], out=powers[size:-1])
    return powers


def _softmax(logarithms: np.ndarray) -> np.ndarray:
    """Turn each column of (K, N) into shares that sum to 1, in place."""
    logarithms -= logarithms.max(axis=0)
    logarithms.clip(-60, 0, out=logarithms)  # smaller shares add nothing, and are slow
    shares = np.exp(logarithms, out=logarithms)
    shares /= shares.sum(axis=0)
    return shares


def power_normalise(vector: np.ndarray) -> np.ndarray:
    """Signed square roots, which calm bursts of one pattern, and then unit length.

    Parameters
    ----------
    vector : (D,) array
        A Fisher vector.

    Returns
    -------
    unit : (D,) array
        Of length 1, unless `vector` is all zeros.

    Notes
    -----
    The chapter *Improved trajectories and Fisher vectors* explains it.

    Examples
    --------
    >>> power_normalise(np.array([9.0, -16])).tolist()
    [0.6, -0.8]
    """
    rooted = np.sign(vector) * np.sqrt(np.abs(vector))
    return rooted / max(float(np.linalg.norm(rooted)), 1e-12)
