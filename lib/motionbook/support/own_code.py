"""A user's own code: loaded from a file, and pickled whole for workers and for the cache's keys."""

import importlib.util
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from motionbook.errors import InputError
from motionbook.support.storage import digest, file_digest

_NOT_OWN = (os.path.dirname(os.__file__), str(Path(__file__).parents[1]))  # noqa: PTH120


def load_name(file: Path, name: str) -> Any:
    """Run a Python file, whose neighbours it may import, and return what it calls `name`."""
    spec = importlib.util.spec_from_file_location(f"own_{digest(file)}", file)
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


def _is_own(path: str) -> bool:
    return "-packages" not in path and not path.startswith(_NOT_OWN)


@contextmanager
def _by_value() -> Iterator[None]:
    """Have cloudpickle take the user's modules as they are in memory, and not by their names."""
    modules = [
        module
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and file.endswith(".py")
        and _is_own(file)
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
    """Pickles a thing to learn the `modules` of its functions and classes, and its `texts`."""

    def __init__(self, thing: object) -> None:
        self.buffer = io.BytesIO()
        self.modules: set[str] = set()
        self.texts: set[str] = set()
        super().__init__(self.buffer)
        self.dump(thing)

    def persistent_id(self, thing: object) -> None:
        """Pickle calls this with everything that it meets."""
        if isinstance(thing, type | FunctionType):
            self.modules.add(thing.__module__ or "")
        elif isinstance(thing, str | Path):
            self.texts.add(str(thing))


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
