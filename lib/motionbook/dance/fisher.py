"""Fisher vectors (Perronnin et al., 2010): how a recording's descriptors pull on a mixture model.

A mixture of K Gaussians in D dimensions is one (K, 1 + 2D) array: weight, mean and variance.
"""

import warnings

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


def learn_projection(descriptors: np.ndarray) -> np.ndarray:
    """The (D, D // 2) principal axes of (N, D) descriptors. They make diagonal Gaussians fit."""
    _, axes = np.linalg.eigh(np.cov(descriptors, rowvar=False, bias=True))
    return axes[:, ::-1][:, : descriptors.shape[1] // 2].copy()


def learn_mixture(points: np.ndarray, components: int, passes: int, seed: int = 0) -> np.ndarray:
    """Fit Gaussians with diagonal covariance to (N, D) points, by expectation maximisation."""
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
    weight, (mean, variance) = mixture[:, :1], np.hsplit(mixture[:, 1:], 2)
    constant = np.log(weight[:, 0]) - (np.log(variance) + mean**2 / variance).sum(axis=1) / 2
    gamma = softmax(
        constant + points @ (mean / variance).T - points**2 @ (0.5 / variance).T, axis=1
    )
    s0, s1, s2 = gamma.sum(axis=0)[:, None], gamma.T @ points, gamma.T @ points**2
    by_mean = (s1 - mean * s0) / np.sqrt(variance * weight)
    by_deviation = ((s2 - 2 * mean * s1 + mean**2 * s0) / variance - s0) / np.sqrt(2 * weight)
    return np.concatenate([by_mean.ravel(), by_deviation.ravel()]) / max(len(points), 1)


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
