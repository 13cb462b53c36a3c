"""The pictures and clips that motionbook draws over a recording. They are never data."""

import re
from pathlib import Path

# Version 0.1 wrote no ".seen", so its files are known by its methods. A date is not a hash.
_OLD_METHODS = (
    "dt-sum|dt-concat|streaklines|lds|lds-dt|single-frame|idt-bow|i?dt-fisher|rhythm|rhythm-audio"
    "|xclip|gei-tilt|gei-raw|gait-stripes|body-gei|gei-deskew|gei-homography"
)
_OVERLAY = re.compile(
    rf"(-[0-9a-f]{{8}}\.seen.*|-({_OLD_METHODS})-(?!(19|20)\d{{6}})[0-9a-f]{{8}})\.(mp4|png)$"
)


def is_overlay(path: Path) -> bool:
    """Whether a file is named as ``inspect`` and ``--show`` name theirs.

    That is ``STEM-METHOD-HASH.seen.mp4`` or ``.png``, with a hash of eight hexadecimal digits.
    """
    return _OVERLAY.search(path.name) is not None
