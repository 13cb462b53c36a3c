"""The pictures and clips that motionbook draws over a recording. They are never data."""

import re
from pathlib import Path

_OVERLAY = re.compile(r"-[0-9a-f]{8}\.seen.*\.(mp4|png)$")


def is_overlay(path: Path) -> bool:
    """Whether a file is named as ``inspect`` and ``--show`` name theirs.

    That is ``STEM-METHOD-HASH.seen.mp4`` or ``.png``, with a hash of eight hexadecimal digits.
    """
    return _OVERLAY.search(path.name) is not None
