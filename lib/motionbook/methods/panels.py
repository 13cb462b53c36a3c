"""What a method saw, as pictures with named marks. ``plots`` draws them, and knows no method."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Panel:
    """One titled picture. The names of its marks make the key.

    Attributes
    ----------
    image
        (H, W) or (H, W, 3): uint8, booleans, or floats from 0 to 1.
    regions
        (H, W) boolean masks to tint.
    lines
        (N, points, 2) polylines to draw, as (x, y) in the image's pixels.
    """

    title: str
    image: np.ndarray
    regions: dict[str, np.ndarray] = field(default_factory=dict)
    lines: dict[str, np.ndarray] = field(default_factory=dict)
