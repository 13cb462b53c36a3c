"""Robust PCA: split a matrix into a low-rank part and a sparse part."""

import numpy as np


def shrink(values: np.ndarray, amount: float) -> np.ndarray:
    """Soft thresholding: move each value towards zero by `amount`, and stop at zero.

    Parameters
    ----------
    values
        `r`, of any shape.
    amount
        λ, the fine on each unit of ``|s|``.

    Returns
    -------
    ndarray
        The `s` that minimises ``½(s − r)² + λ|s|``, for each entry.

    Notes
    -----
    The chapter *Finding the walker* explains it.

    Examples
    --------
    >>> shrink(np.array([-2.5, 0.4, 1.5]), 1).tolist()
    [-1.5, 0.0, 0.5]
    """
    return values - np.clip(values, -amount, amount)


def principal_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The left singular vectors (m, m) and singular values (m,) of a wide matrix, largest first.

    They come from the small matrix ``M Mᵀ``, which costs far less than a full SVD.
    """
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    return vectors[:, ::-1], np.sqrt(np.maximum(squares[::-1], 0))


def fast_pcp(
    data: np.ndarray, *, weight: float | None = None, loops: int = 10, rank: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Fast principal component pursuit (Rodríguez and Wohlberg, 2013).

    Minimises ``½‖L + S − D‖² + λ‖S‖₁`` over `L` of low rank, by turns: a truncated SVD gives the
    best `L` for the present `S`, and soft thresholding gives the best `S` for that `L`.

    Parameters
    ----------
    data
        `D`, of shape (m, n) with m ≤ n: for video, a frame in each row, on a scale of 0 to 1.
    weight
        λ; by default ``1 / √n``.
    rank
        By default it starts at 1, and grows by one in each loop in which the next singular value
        is over 1% of the sum of those kept.

    Returns
    -------
    coefficients, basis
        Of shapes (m, rank) and (rank, n). `L` is their product, and `S` is ``shrink(D − L, λ)``.

    Notes
    -----
    The chapter *Finding the walker* explains it.

    Examples
    --------
    >>> video = np.full((20, 30), 0.8)
    >>> video[5, 7] = 0.1  # one dark speck
    >>> coefficients, basis = fast_pcp(video, weight=0.01, rank=1)
    >>> round(float((coefficients @ basis)[5, 7]), 2)
    0.8
    """
    weight = weight or max(data.shape) ** -0.5
    kept, explained = rank or 1, data
    for loop in range(loops):
        vectors, values = principal_rows(explained)
        if loop and not rank and values[kept : kept + 1].sum() > 0.01 * values[:kept].sum():
            kept += 1
        coefficients = np.ascontiguousarray(vectors[:, :kept])
        basis = coefficients.T @ explained
        low_rank = np.dot(coefficients, basis)
        # D − S, in place: the data, pulled to within λ of L.
        explained = data - low_rank
        np.clip(explained, -weight, weight, out=explained)
        explained += low_rank
    return coefficients, basis
