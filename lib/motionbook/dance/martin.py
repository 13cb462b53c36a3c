"""Subspace angles and the Martin distance between linear dynamic systems.

A system's outputs C z, C A z, C A² z, ... span a subspace, that of its infinite observability
matrix O. Inner products X = O₁ᵀ O₂ need no infinite sum: they solve X = A₁ᵀ X A₂ + C₁ᵀ C₂.
"""

import numpy as np

from motionbook.dance.systems import matrices
from motionbook.support.compiled import inlined, kernel

#: The largest squared distance. Systems with a right angle between them would be infinitely apart.
CAP = 200.0
_BLOCK = 256


def inner_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """X = O₁ᵀ O₂, of shape (..., n, n), for stable (..., n + p, n) systems, pair by pair."""
    (a1, c1), (a2, c2) = matrices(first.astype(float)), matrices(second.astype(float))
    pairs, unknowns = a1.shape[:-2], a1.shape[-1] ** 2
    kronecker = np.einsum("...ki,...lj->...ijkl", a1, a2).reshape(*pairs, unknowns, unknowns)
    outputs = (c1.mT @ c2).reshape(*pairs, unknowns, 1)
    return np.linalg.solve(np.eye(unknowns) - kronecker, outputs).reshape(a1.shape)


def orthonormal_form(system: np.ndarray) -> np.ndarray:
    """The same systems in the state basis where Oᵀ O = I. Unobservable states go last, as zeros."""
    a, c = matrices(system)
    energy, vectors = np.linalg.eigh(inner_products(system, system))
    energy, vectors = energy[..., None, ::-1], vectors[..., ::-1]
    seen = energy > 1e-12 * np.maximum(energy[..., :1], 1e-12)
    vectors, size = vectors * seen, np.sqrt(np.where(seen, energy, 1))
    return np.concatenate([(vectors * size).mT @ a, c], axis=-2) @ (vectors / size)


def subspace_angles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The n principal angles, in radians, between two systems' subspaces, smallest first.

    Parameters
    ----------
    first, second : (n + p, n) arrays
        Stable systems, each as A on top of C.

    Returns
    -------
    angles : (n,) array
        The θ of the Martin distance, from 0 to π/2.

    Notes
    -----
    The chapter *A bag of systems* explains it.

    Examples
    --------
    >>> fading, flash = np.array([[0.5], [1]]), np.array([[0.0], [1]])
    >>> np.degrees(subspace_angles(fading, flash)).round().tolist()
    [30.0]
    """
    products = inner_products(orthonormal_form(first), orthonormal_form(second))
    return np.arccos(np.clip(np.linalg.svd(products, compute_uv=False), 0, 1))


def martin_distances(first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """√(-Σ log cos² θ) between (N, n + p, n) and (M, n + p, n) stable systems, as (N, M).

    Without `second`, it is between those of `first`. Pairs go in blocks, which bounds memory.
    Systems of equal but deficient rank are compared on the states that they have.

    Parameters
    ----------
    first, second : (N, n + p, n) and (M, n + p, n) arrays
        Stable systems, each as A on top of C.

    Returns
    -------
    distances : (N, M) array
        The distance d, which is capped at the root of :data:`CAP`.

    Notes
    -----
    The chapter *A bag of systems* explains it.

    Examples
    --------
    >>> martin_distances(np.array([[[0.9], [1]], [[0.5], [1]]])).round(2).tolist()
    [[0.0, 0.87], [0.87, 0.0]]
    """
    ours = _prepare(first)
    theirs = ours if second is None else _prepare(second)
    squared = np.zeros((len(ours[0]), len(theirs[0])))
    for top in range(0, squared.shape[0], _BLOCK):
        for left in range(top if second is None else 0, squared.shape[1], _BLOCK):
            a1, c1, rank1 = (part[top : top + _BLOCK] for part in ours)
            a2, c2, rank2 = (part[left : left + _BLOCK] for part in theirs)
            outputs = np.tensordot(c1, c2, axes=(2, 2))  # every pair's C₁ᵀ C₂, in one product
            block = _squared_distances(a1, a2, outputs, rank1, rank2)
            squared[top : top + _BLOCK, left : left + _BLOCK] = block
    if second is None:
        squared = np.triu(squared, 1)
        squared += squared.T
    return np.sqrt(squared, out=squared)


def _prepare(systems: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A (N, n, n), Cᵀ (N, n, p) and the rank (N,) of each system's orthonormal form."""
    count, rows, order = systems.shape
    a, c = np.empty((count, order, order)), np.empty((count, order, rows - order))
    for start in range(0, count, _BLOCK):
        block = slice(start, start + _BLOCK)
        a[block], c[block].mT[:] = matrices(orthonormal_form(systems[block]))
    return a, c, (a.any(axis=1) | c.any(axis=2)).sum(axis=1)


@kernel(fastmath=True)
def _squared_distances(
    a1: np.ndarray, a2: np.ndarray, outputs: np.ndarray, rank1: np.ndarray, rank2: np.ndarray
) -> np.ndarray:
    """In orthonormal form the cosines are X's singular values, so their product is |det X|."""
    order = a1.shape[1]
    squared = np.full((len(a1), len(a2)), CAP)
    equations, x = np.empty((order**2, order**2 + 1)), np.empty((order, order))
    for i in range(len(a1)):
        for j in range(len(a2)):
            n = rank1[i]
            if n != rank2[j]:
                continue
            for r in range(n):
                for c in range(n):
                    for k in range(n):
                        for m in range(n):
                            equations[r * n + c, k * n + m] = -a1[i, k, r] * a2[j, m, c]
                    equations[r * n + c, r * n + c] += 1
                    equations[r * n + c, n * n] = outputs[i, r, j, c]
            _triangulate(equations, n * n, n * n + 1)
            for r in range(n * n - 1, -1, -1):  # back substitution, in the last column
                for c in range(r + 1, n * n):
                    equations[r, n * n] -= equations[r, c] * equations[c, n * n]
                equations[r, n * n] /= equations[r, r]
            for r in range(n):
                for c in range(n):
                    x[r, c] = equations[r * n + c, n * n]
            cosines = min(_triangulate(x, n, n), 1.0)
            if cosines > np.exp(-CAP / 2):
                squared[i, j] = abs(2 * np.log(cosines))
    return squared


@inlined(fastmath=True)
def _triangulate(matrix: np.ndarray, rows: int, columns: int) -> float:
    """Gaussian elimination of a corner of `matrix`, in place. Returns |determinant|."""
    determinant = 1.0
    for k in range(rows):
        pivot = k
        for r in range(k + 1, rows):
            pivot = r if abs(matrix[r, k]) > abs(matrix[pivot, k]) else pivot
        for c in range(k, columns if pivot != k else k):
            matrix[k, c], matrix[pivot, c] = matrix[pivot, c], matrix[k, c]
        determinant *= abs(matrix[k, k])
        inverse = 1 / matrix[k, k] if matrix[k, k] != 0 else 0.0
        for r in range(k + 1, rows):
            factor = matrix[r, k] * inverse
            for c in range(k + 1, columns):
                matrix[r, np.uint64(c)] -= factor * matrix[k, np.uint64(c)]
    return determinant
