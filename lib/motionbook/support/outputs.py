"""Find out before any long work whether its output could be written."""

import tempfile
from pathlib import Path

from motionbook.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse the path of a file that could not be made or replaced. Nothing is left behind."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; give the name of a file")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        cause = str(error.strerror).lower()
        raise InputError(f"{path} cannot be written: {cause}; choose another place") from None
