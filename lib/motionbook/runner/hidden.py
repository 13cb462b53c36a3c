"""What the assignments' hidden tests are written with, and how they become marks."""

import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from typing import Any

import numpy as np

SEEDS = range(3)

Function = Callable[..., Any]


def close(found: Any, expected: Any, within: float = 2e-4) -> None:
    """Assert one shape and, but for what float32 loses, the same values."""
    assert np.shape(found) == np.shape(expected)
    assert np.allclose(np.asarray(found, float), expected, atol=within)


def agree(function: Function, reference: Function, *arguments: Any) -> None:
    """Assert that a student's function gives what the reference does."""
    close(function(*deepcopy(arguments)), reference(*arguments))


def sparing(function: Function) -> Function:
    """The function, made to fail if it changes its arguments."""

    def call(*arguments: Any) -> Any:
        given = deepcopy(arguments)
        result = function(*given)
        np.testing.assert_equal(given, arguments)
        return result

    return call


def award(*tests: Function) -> int:
    """A mark for each test that passes at every seed. Students read what this prints.

    It prints a test's docstring and the kind of its failure, and never a value or a line of it.
    """
    failures = [_failure(test) for test in tests]
    for test, failure in zip(tests, failures):
        print(f"0 of 1: {test.__doc__} ({failure})" if failure else f"1 of 1: {test.__doc__}")
    return failures.count("")


def _failure(test: Function) -> str:
    unseen = io.StringIO()
    try:
        with redirect_stdout(unseen), redirect_stderr(unseen), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for seed in SEEDS:
                test(np.random.default_rng(seed))
    except AssertionError:
        return "wrong result"
    except (Exception, SystemExit) as error:
        return type(error).__name__
    return ""
