"""Zip archives as dictionaries of their members, and the members that hold arrays."""

import io
import json
import zipfile
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np

from motionbook.errors import InputError

Members = dict[str, bytes]
Node = dict[str, Any]


def as_bytes(array: Any) -> bytes:
    """An array as an ``.npy`` file."""
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def as_array(content: bytes) -> np.ndarray:
    """Undo :func:`as_bytes`."""
    return np.load(io.BytesIO(content))


def zipped(members: Members) -> bytes:
    """An archive with no dates and no compression, so that equal members give equal bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def unzipped(file: BinaryIO) -> Members:
    """The members of an archive. One that is encrypted, or far larger inside, is refused."""
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError("it is encrypted, and a model never is")
        if sum(member.file_size for member in archive.infolist()) > 20 * size + 2**20:
            raise InputError("it unzips to many times its size, and a model never does")
        return {name: archive.read(name) for name in archive.namelist()}


def edit_schema(members: Members, edited: Callable[[Node], Node]) -> None:
    """In the members of an skops file, replace each node of the schema with its `edited` form."""
    schema = json.loads(members["schema.json"], object_hook=edited)
    members["schema.json"] = json.dumps(schema).encode()
