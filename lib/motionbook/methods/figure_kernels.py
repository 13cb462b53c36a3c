"""The five kernels of ``dancer``, each of one thing in a clip's bundle of tracks and figure."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.linalg import block_diag
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from motionbook.dance.fisher import learn_projection
from motionbook.dance.fusion import gaussian_kernel
from motionbook.dance.placed_tracks import PLACES, mirrored_tracks, placed_columns
from motionbook.dance.speeds import band_signals, direction_profile, mirrored_cells, speed_profile
from motionbook.methods.encoders import EXAMPLES, PASSES, FisherVectors
from motionbook.methods.kernels import RhythmKernel
from motionbook.support.estimators import Encoder, Samples
from motionbook.support.settings import Part, Setting, setting

PARTS = ("tracks", "speeds", "directions", "rhythm", "timing")
AXES = 32  # the most principal axes that are kept of a descriptor
MIRROR = Setting("Whether a clip and its mirror image count as the same.")


@cache
def _mirror(width: int) -> np.ndarray:
    """The matrix M (width, width) for which placed rows' mirror images are ``rows @ M``."""
    return mirrored_tracks(np.eye(width, dtype=np.float32))


@dataclass(repr=False, eq=False)
class PlacedFisherVectors(FisherVectors):
    """Fisher vectors of a bundle's trajectories, which know their place on the figure."""

    examples: int = EXAMPLES(12_000)
    passes: int = PASSES(8)
    mirror: bool = MIRROR(True)
    places: bool = setting(
        True, "Whether a trajectory's place on the figure, and its speed, join its descriptors."
    )

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return super().encode(sample["tracks"])

    def points(self, rows: np.ndarray, name: str) -> np.ndarray:
        """With `mirror`, the mirror image's too: (2N, d). It costs less to mirror the axes."""
        if not self.mirror:
            return super().points(rows, name)
        columns, axes = self.columns_[name], self.axes_[name]
        mirrored = _mirror(rows.shape[1])[columns][:, columns] @ axes
        both = np.stack([axes.T, mirrored.T], axis=1).reshape(-1, len(columns))
        return (both @ rows.T[columns]).reshape(axes.shape[1], -1).T

    def teaching_rows(self, samples: Samples) -> np.ndarray:
        rows = super().teaching_rows([sample["tracks"] for sample in samples])
        if len(rows) < 2:  # A benchmark's clips may leave no track, and a mixture needs points.
            rows = np.zeros((2, rows.shape[1]), np.float32)
        if self.mirror:
            rows[::2] = mirrored_tracks(rows[::2])
        return rows

    def columns(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return placed_columns(rows, self.places)

    def axes(self, descriptors: np.ndarray) -> np.ndarray:
        """A descriptor's principal axes. The places after it are only scaled, to a like spread."""
        proper, rest = np.hsplit(descriptors, [descriptors.shape[1] - len(PLACES) * self.places])
        axes = learn_projection(proper)[:, :AXES]
        scales = (proper @ axes).std(axis=0).mean() / (rest.std(axis=0) + 0.01)
        return block_diag(axes, np.diag(scales)).astype(np.float32)


class ProfileKernel(Encoder):
    """A Gaussian kernel of the vectors that `encode` gives, averaged over a training clip's views.

    ``codes_`` is (N, D), or (N, views, D) with the clip as it is first.
    """

    codes_: np.ndarray

    def transform(self, X: Samples) -> np.ndarray:
        check_is_fitted(self)
        return self._kernel(np.array([self.encode(sample) for sample in X]))

    def fit_transform(self, X: Samples, y: Any = None) -> np.ndarray:
        """The training clips' kernel, from the vectors that were just kept."""
        codes = self.fit(X).codes_
        return self._kernel(codes.reshape(len(codes), -1, codes.shape[-1])[:, 0])

    def _kernel(self, codes: np.ndarray) -> np.ndarray:
        every = self.codes_.reshape(-1, codes.shape[1])
        kernel = gaussian_kernel(codes, every, every)
        return kernel.reshape(len(codes), len(self.codes_), -1).mean(axis=2)


@dataclass(repr=False, eq=False)
class SpeedKernel(ProfileKernel):
    """A Gaussian kernel of how fast and how abruptly each band of the figure moves."""

    def learn(self, samples: Samples) -> None:
        self.codes_ = np.array([self.encode(sample) for sample in samples])

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return speed_profile(sample["cells"])


@dataclass(repr=False, eq=False)
class DirectionKernel(ProfileKernel):
    """A Gaussian kernel of which way each cell of the figure moves."""

    mirror: bool = MIRROR(True)

    def learn(self, samples: Samples) -> None:
        cells = [sample["cells"] for sample in samples]
        views = [cells, map(mirrored_cells, cells)] if self.mirror else [cells]
        self.codes_ = np.stack([[direction_profile(each) for each in view] for view in views], 1)

    def encode(self, sample: np.ndarray) -> np.ndarray:
        return direction_profile(sample["cells"])


class StepKernel(RhythmKernel):
    """The step signals of the whole picture, matched at any tempo."""

    def signals(self, sample: np.ndarray) -> np.ndarray:
        return sample["steps"]


class TimingKernel(RhythmKernel):
    """The figure's bands, matched at any tempo."""

    def signals(self, sample: np.ndarray) -> np.ndarray:
        # Rightward motion is left out, since it depends on the way the figure faces.
        return band_signals(sample["cells"])[:, 1:].reshape(len(sample["cells"]), -1)


@dataclass(repr=False, eq=False)
class FigureKernels(Part, TransformerMixin, BaseEstimator):
    """Five encoders' kernels side by side: (clips, kernels × training clips).

    Like scikit-learn's ``FeatureUnion``, it fits the encoders that it is given, and not copies.
    """

    tracks: Any
    speeds: Any
    directions: Any
    rhythm: Any
    timing: Any
    use: str = setting("all", "Which kernels take part.", choices=PARTS, separator="+")

    def __sklearn_tags__(self) -> Any:
        return self.speeds.__sklearn_tags__()

    @property
    def kernels(self) -> dict[str, Any]:
        """The encoders in use, by name."""
        used = PARTS if self.use == "all" else [name.strip() for name in self.use.split("+")]
        return {name: getattr(self, name) for name in PARTS if name in used}

    def fit(self, X: Samples, y: Any = None) -> Self:
        """Fit each encoder."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Samples, y: Any = None) -> np.ndarray:
        """Fit each encoder, and give the training clips' kernels."""
        self.check()
        return np.hstack([kernel.fit_transform(X) for kernel in self.kernels.values()])

    def transform(self, X: Samples) -> np.ndarray:
        """Each clip's kernels with the training clips."""
        return np.hstack([kernel.transform(X) for kernel in self.kernels.values()])
