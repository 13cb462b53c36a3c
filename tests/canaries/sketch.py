"""Reduce an output to a few numbers, each of which moves by about the share that it changed."""

import hashlib

import numpy as np

#: A number may move by this much. Other processors and versions of the dependencies stay under it.
TOLERANCE = 0.003


def sketch(values):
    """An array's size and length, as logarithms, and its direction along six fixed random ones."""
    flat = np.asarray(values, float).ravel()
    length = np.linalg.norm(flat) + 1e-9
    directions = np.random.RandomState(0).standard_normal((len(flat), 6))
    return [np.log(1 + len(flat)), np.log(length), *(flat @ directions / length)]


def sketch_of_rows(rows):
    """For rows that come in any order, where rounding may add one: their count, mean and spread."""
    rows = np.asarray(rows, float).reshape(len(rows), -1)
    return [np.log(len(rows)), *sketch([rows.mean(axis=0), rows.std(axis=0)])]


def exactly(*values):
    """A hash, for what has no rounding in it."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def differs(stored, found):
    if isinstance(stored, str) or isinstance(found, str):
        return stored != found
    return len(stored) != len(found) or not np.allclose(stored, found, rtol=0, atol=TOLERANCE)
