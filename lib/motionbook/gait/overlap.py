"""How well a walk's masks agree with the true ones."""

from collections.abc import Sequence

import numpy as np

from motionbook.gait.silhouette import Silhouette


def overlap(found: Sequence[Silhouette], truth: Sequence[Silhouette]) -> float:
    """Intersection over union, with the pixels of all frames pooled."""
    both = sum(np.count_nonzero(f.mask()[t.window] & t.crop) for f, t in zip(found, truth))
    return both / max(sum(f.area + t.area for f, t in zip(found, truth)) - both, 1)
