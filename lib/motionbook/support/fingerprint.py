"""Hashes of source and of dependencies, so that the cache knows when either has changed.

A definition's code is its whole module, and every module of the library that this imports, however
indirectly. Only docstrings and lines of comment do not count. That sometimes recomputes too much.
"""

import ast
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from types import FunctionType, ModuleType

from motionbook.errors import InputError
from motionbook.support.own_code import Survey, own_digest
from motionbook.support.storage import digest

_LIBRARY = Path(__file__).parents[1]
_FILES = {
    ".".join(path.relative_to(_LIBRARY.parent).with_suffix("").parts): path
    for path in sorted(_LIBRARY.rglob("[!.]*.py"))
}
#: Read on import, like the code itself: a later edit must not lend its hash to the old code.
_SOURCES = {module: path.read_bytes() for module, path in _FILES.items()}
_WRITTEN = {module: path.stat().st_mtime_ns for module, path in _FILES.items()}
#: These find, carry and keep things. Whatever they hand on is hashed in its own right.
_PLUMBING = {
    f"motionbook.{module}"
    for module in (
        *("support.fingerprint", "support.own_code", "support.parallel", "support.storage"),
        *("benchmark.records", "benchmark.results", "datasets.registry", "methods.registry"),
        *("errors", "methods.catalogue"),
    )
}
#: The packages that do the library's arithmetic and decoding.
NUMERICS = ("numpy", "scipy", "scikit-learn", "numba", "opencv-python-headless", "av", "pybvh")


def fingerprint(*things: object) -> str:
    """Hash the code behind modules (or their names), functions, classes and objects.

    Code that is not the library's could use anything, so it brings in everything: itself as it is
    in memory, the whole library, and the version of every installed package.
    """
    try:
        modules = set().union(*map(_modules_behind, things))
        if modules <= _FILES.keys():
            return _library_code(frozenset(modules))
        return digest(own_digest(things), library_fingerprint(), _installed())
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"the method uses something that cannot be copied: {error}") from error


def library_fingerprint() -> str:
    """A hash of every file of the library, as it was when it was imported."""
    return digest(_SOURCES)


@cache
def dependencies(*others: str) -> dict[str, str]:
    """The versions of Python, of :data:`NUMERICS`, and of any `others` that are installed."""
    versions = {"python": "{}.{}.{}".format(*sys.version_info)}
    for package in NUMERICS + others:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def _installed() -> list[str]:
    return sorted(info.name for entry in sys.path for info in Path(entry).glob("*.*-info"))


def _modules_behind(thing: object) -> set[str]:
    if isinstance(thing, str | ModuleType):
        return {getattr(thing, "__name__", str(thing))}
    return {thing.__module__} if isinstance(thing, type | FunctionType) else Survey(thing).modules


def _library_code(roots: frozenset[str]) -> str:
    modules = _reached(roots)
    for module in modules:
        file = _FILES[module]
        if file.stat().st_mtime_ns != _WRITTEN[module] and file.read_bytes() != _SOURCES[module]:
            raise InputError(
                f"{file} has changed since it was imported: restart the kernel, or the command"
            )
    return digest(*(_parsed(module)[0] for module in modules))


@cache
def _reached(roots: frozenset[str]) -> list[str]:
    reached: set[str] = set()
    pending = set(roots)
    while pending := pending - reached - _PLUMBING:
        module = pending.pop()
        reached.add(module)
        pending |= _parsed(module)[1]
    return sorted(reached)


@cache
def _parsed(module: str) -> tuple[str, set[str]]:
    """A hash of a module's lines of code, the same in every Python, and the modules it imports."""
    lines = [line.strip() and line for line in _SOURCES[module].decode().splitlines()]
    imported: set[str] = set()
    for node in _statements(ast.parse(_SOURCES[module])):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = module.split(".")[: -node.level] if node.level else []
            source = ".".join(filter(None, [*parents, node.module]))
            imported.update([source, *(f"{source}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):  # a docstring
            first, last = node.lineno - 1, node.end_lineno or node.lineno
            lines[first:last] = [""] * (last - first)
    code = [line for line in lines if line and not line.lstrip().startswith("#")]
    return digest(code), imported & _FILES.keys()


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement inside a node. Expressions hold none, and are most of a tree."""
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for inner in getattr(node, block, ()):
            yield inner
            yield from _statements(inner)
