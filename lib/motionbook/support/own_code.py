"""A user's own code: loaded from a file, and pickled whole for workers and for the cache's keys."""

import importlib.util
import inspect
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from motionbook.errors import InputError
from motionbook.support.storage import digest, file_digest

_LOADED = "motionbook_own_"  # how the name of a file's module begins
_NOT_OWN = (Path(os.__file__).parent, Path(__file__).parents[1])


def load_name(file: Path, name: str) -> Any:
    """Run a Python file, whose neighbours it may import, and return what it calls `name`."""
    spec = importlib.util.spec_from_file_location(f"{_LOADED}{digest(file)}", file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise InputError(f"there is no Python file {file}")
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        # From the source: Python's own bytecode cache can miss an edit made within a second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{file} does not run: {type(error).__name__}: {error}") from error
    if name not in vars(module):
        raise InputError(f"{file} defines no {name!r}")
    return vars(module)[name]


@cache
def _is_own(path: str) -> bool:
    """Whether a file or folder is neither Python's, nor ours, nor an installed package's."""
    folders = [Path(path), *Path(path).parents]
    installed = (folder.name in ("site-packages", "dist-packages") for folder in folders)
    return not any(installed) and not any(folder in _NOT_OWN for folder in folders)


@contextmanager
def _by_value() -> Iterator[None]:
    """Have cloudpickle take the user's modules as they are in memory, and not by their names."""
    modules = [
        module
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and file.endswith(".py")
        and (name.startswith(_LOADED) or _is_own(file))
        and module.__name__ == name
        and name not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def pickled(thing: object) -> bytes:
    """A pickle that holds the user's functions, classes and constants, and names the rest."""
    with _by_value():
        return cloudpickle.dumps(thing)


class Survey(cloudpickle.Pickler):
    """Pickles a thing to learn the `modules` of its `definitions`, and its `texts`."""

    def __init__(self, thing: object) -> None:
        self.buffer = io.BytesIO()
        self.modules: set[str] = set()
        self.definitions: dict[int, Any] = {}
        self.texts: set[str] = set()
        super().__init__(self.buffer)
        self.dump(thing)

    def persistent_id(self, thing: object) -> Any:
        """Pickle calls this with everything that it meets."""
        if isinstance(thing, type | FunctionType):
            self.modules.add(thing.__module__ or "")
            self.definitions[id(thing)] = thing
        elif isinstance(thing, str | Path):
            self.texts.add(str(thing))


def definitions_in(thing: object) -> list[Any]:
    """The classes and functions in a thing, and those that the user's own use in their turn."""
    with _by_value():
        return [each for each in Survey(thing).definitions.values() if each.__module__]


def own_sources(thing: object) -> dict[str, str]:
    """A hash of the source of each of the user's functions in a thing, and of their constants.

    Unlike :func:`own_digest`, it is the same on every machine.
    """
    sources: dict[str, list[str]] = {}
    for function in definitions_in(thing):
        if isinstance(function, FunctionType) and _is_users(function):
            with suppress(OSError):  # typed at a prompt
                sources.setdefault(function.__qualname__, []).append(inspect.getsource(function))
            for name, value in _constants_of(function):
                sources.setdefault(name, []).append(value)
    return {name: digest(sorted(set(texts))) for name, texts in sources.items() if texts}


def _is_users(function: FunctionType) -> bool:
    file = function.__code__.co_filename
    return function.__module__.startswith(_LOADED) or (_is_own(file) and file[:1] != "<")


def _constants_of(function: FunctionType) -> Iterator[tuple[str, str]]:
    """The plain values that it names, in its own module or in another of the user's."""
    names = _names_in(function.__code__)
    spaces = [function.__globals__]
    for value in map(function.__globals__.get, names):
        if isinstance(value, ModuleType) and _is_own(
            getattr(value, "__file__", None) or os.__file__
        ):
            spaces.append(vars(value))
    for name, value in ((name, space[name]) for space in spaces for name in names & space.keys()):
        with suppress(TypeError, ValueError):  # not plain
            yield name, json.dumps(value.tolist() if isinstance(value, np.ndarray) else value)


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def own_digest(thing: object) -> str:
    """A hash of a thing as it is in memory, of the files that it names, and of the user's modules.

    Those on disk count too, since a function may import one only when it is called.
    """
    with _by_value():
        survey = Survey(thing)
    folders = [Path(entry).absolute() for entry in sys.path if _is_own(entry)]
    files = {folder / text for folder in [Path.cwd(), *folders] for text in survey.texts}
    for folder in folders:
        files.update(folder.glob("*.py"))
        for package in folder.glob("*/__init__.py"):
            files.update(package.parent.rglob("*.py") if _is_own(str(package)) else [])
    readable = sorted(f for f in files if os.path.isfile(f) and os.access(f, os.R_OK))  # noqa: PTH113
    return digest(survey.buffer.getvalue(), *map(file_digest, readable))
