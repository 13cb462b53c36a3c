"""Where files live, and how they are written whole or not at all."""

import codecs
import errno
import hashlib
import os
import platform
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from motionbook.errors import InputError
from motionbook.support.outputs import check_writable

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = (_PACKAGE / "bundle").is_dir()

#: Holds ``book``, ``data`` and ``notebooks``: the checkout, or their copy inside the wheel.
PROJECT = _PACKAGE / "bundle" if _INSTALLED else _PACKAGE.parents[1]

CACHE_ROOMS = ("rendered", "features", "scores")


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def data_dir() -> Path:
    """The folder of real data sets."""
    return _folder("MOTIONBOOK_DATA", user_cache_path("motionbook") / "data")


def cache_dir() -> Path:
    """The folder of rendered recordings, features and scores. All of it can be recomputed."""
    return _folder("MOTIONBOOK_CACHE", user_cache_path("motionbook") / "cache")


def cached_files(room: str) -> list[Path]:
    """The files that we made in one of :data:`CACHE_ROOMS`. Anything else there is the user's.

    Ours are those that :func:`sealed` left with a checksum, and those that it never finished.
    """
    folder, ours = cache_dir() / room, []
    for seal in folder.glob("*.sha256"):
        if re.fullmatch(r"[0-9a-f]{24}(-note)?", seal.stem) and seal.stat().st_size == 64:
            ours += [seal.with_suffix(suffix) for suffix in (".sha256", ".npy", ".json", ".mp4")]
    return [file for file in ours if file.exists()] + list(folder.glob(".partial-*"))


def build_dir() -> Path:
    """``_build`` in the checkout or, for an installed package, in the current folder."""
    return (Path.cwd() if _INSTALLED else PROJECT) / "_build"


def results_dir() -> Path:
    """The folder of fresh results, which the book reads."""
    return _folder("MOTIONBOOK_RESULTS", build_dir() / "results")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name to write to, which becomes `path` only if the block succeeds."""
    with _beside(path) as partial:
        yield partial
        partial.replace(path)


@contextmanager
def sealed(path: Path) -> Iterator[Path]:
    """Like :func:`atomic`, for the cache: it leaves a checksum, and a sound first copy stands."""
    with _beside(path) as partial:
        yield partial
        if not is_intact(path):
            with suppress(PermissionError):  # Windows: another process has its own copy open
                write_text(path.with_suffix(".sha256"), file_digest(partial))
                partial.replace(path)


def is_intact(path: Path) -> bool:
    """Whether a :func:`sealed` file is there and has not been damaged since."""
    try:
        return path.with_suffix(".sha256").read_bytes() == _sha256(path).encode()
    except (FileNotFoundError, PermissionError):
        return False


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    """Yield a hidden name that says who is writing. Errors name `path` instead."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path.parent)
    partial = path.with_name(f"{_partials()}{os.getpid()}-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
    except OSError as error:
        if error.filename is not None and partial.name not in str(error.filename):
            raise
        number = error.errno or errno.ENOSPC  # NumPy reports a short write with no number
        raise OSError(number, os.strerror(number), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def _partials() -> str:
    """How this machine's unfinished files begin. A cache may be shared with other machines."""
    return f".partial-{digest(platform.node())[:6]}-"


@cache
def _sweep(folder: Path) -> None:
    """Delete the unfinished files of processes that were killed."""
    for partial in folder.glob(f"{_partials()}[0-9]*-*"):
        if not psutil.pid_exists(int(partial.name.split("-")[2])):
            partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def check_ours(path: Path, beginning: str, kind: str) -> None:
    """Refuse a file that cannot be written, or is there and is not this `kind` of ours."""
    check_writable(path)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(len(beginning.encode()) + 3).removeprefix(codecs.BOM_UTF8)
        if start and not start.startswith(beginning.encode()):
            raise InputError(f"{path} exists and is not {kind}, so it is left alone")


@cache
def allow_many_open_files() -> None:
    """Each array that is mapped from the cache holds a file open, and macOS allows only 256."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if most == resource.RLIM_INFINITY else min(most, 2**20)
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, wanted), most))


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes. A large film is read once, until its file changes."""
    now = path.stat()
    state = (now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
    return _remembered_sha256(path, state) if now.st_size > 2**25 else _sha256(path)


@cache
def _remembered_sha256(path: Path, state: tuple[int, ...]) -> str:
    return _sha256(path)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """A short hash of the parts' ``repr``."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
