"""``dancer``: trajectories, speeds and rhythm of the figure, fused. Not from the papers."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import tee
from typing import Any, ClassVar, Self

import cv2
import numpy as np
from scipy.linalg import block_diag

from motionbook.dance.figure import CROP, Step, follow_figure
from motionbook.dance.fisher import fisher_vector, learn_mixture, learn_projection, power_normalise
from motionbook.dance.fusion import (
    centred,
    fusion_weights,
    gaussian_kernel,
    ridge_regression,
)
from motionbook.dance.placed_tracks import PLACES, mirrored_tracks, place_tracks, placed_columns
from motionbook.dance.rhythm_matching import similarities
from motionbook.dance.rhythm_signals import band_means, normalise, weighted_flows
from motionbook.dance.sampling import sample_stream
from motionbook.dance.speeds import (
    BANDS,
    band_signals,
    cell_sums,
    direction_profile,
    mirrored_cells,
    speed_profile,
)
from motionbook.errors import InputError
from motionbook.methods.frames import Limits, WorkingFrames, check_positive
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.methods.rhythm import SIDE, MatchedRhythm
from motionbook.methods.svm import Classifier, KernelSVM, Samples, pooled_rows
from motionbook.methods.trajectories import Trajectories, trajectory_stage
from motionbook.video.base import Video

PARTS = ("tracks", "speeds", "directions", "rhythm", "timing")
MATCHED = ("rhythm", "timing")  # the parts whose codes are signals in time

#: By profile: the Gaussians of a mixture, and the trajectories that teach them.
COMPONENTS = {"smoke": 4, "quick": 32, "paper": 128}
EXAMPLES = {"smoke": 2_000, "quick": 12_000, "paper": 50_000}
AXES = 32  # the most principal axes that are kept of a descriptor


def bundle(**arrays: np.ndarray) -> np.ndarray:
    """Arrays of any shapes as the named fields of one, which can be saved without pickle."""
    fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    return np.array(tuple(arrays.values()), fields)


@dataclass(frozen=True, kw_only=True)
class FigureMotion(WorkingFrames):
    """Video to a bundle with a row for each pair of frames.

    Its fields are the ``cameras`` (T - 1, 2, 3), the figure's ``boxes`` (T - 1, 3) and ``cells``
    (T - 1, 5, 4, 3), and the ``steps`` (T - 1, 6) of ``rhythm``. Those are taken here because
    decoding a large picture again would cost more than they do.
    """

    def __call__(self, video: Video) -> np.ndarray:
        frames, again = tee(self.grey(video))
        both = zip(follow_figure(frames), weighted_flows(map(_shrunk, again)))
        rows = [
            (step.camera, step.box, cell_sums(step.flow, step.moved), band_means(*bands))
            for step, bands in both
        ]
        cameras, boxes, cells, steps = (np.array(field, np.float32) for field in zip(*rows))
        return bundle(cameras=cameras, boxes=boxes, cells=cells, steps=steps)

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame with the figure's box, and the crop with its bands and flow."""
        for step, frame in zip(follow_figure(self.grey(video)), self.working(video)):
            yield [Panel("The figure", frame, lines={"box": _outline(step.box)}), _close_up(step)]


def _shrunk(grey: np.ndarray) -> np.ndarray:
    scale = SIDE / min(grey.shape)
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _outline(box: np.ndarray) -> np.ndarray:
    return box[:2] + box[2] / 2 * np.array([[[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]])


def _close_up(step: Step) -> Panel:
    y, x = 3 * np.argwhere(step.moved[::3, ::3] > 0.25).T
    starts = np.column_stack([x, y])
    arrows = np.stack([starts, starts + 3 * step.flow[:, y, x].T], axis=1)
    edges = [[(0, y), (CROP - 1, y)] for y in np.linspace(0, CROP, len(BANDS) + 1)[1:-1] - 0.5]
    lines = {"bands": np.array(edges), "3 frames' motion": arrows}
    return Panel("Its flow, less the camera's", step.grey, lines=lines)


@dataclass(frozen=True, kw_only=True)
class TracksAndFigure(Trajectories):
    """Video to a bundle of placed ``tracks``, and the ``cells`` and ``steps`` of its figure."""

    @property
    def parts(self) -> tuple[Trajectories, FigureMotion]:
        """The stage of ``dt-sum``, whose cached trajectories this one shares, and the figure's."""
        figure = FigureMotion(side=self.side, fps=self.fps, bars=self.bars)
        return Trajectories(**asdict(self)), figure

    def __call__(self, video: Video) -> np.ndarray:
        return self.join(video, *(part(video) for part in self.parts))

    def join(self, video: Video, rows: np.ndarray, figure: np.ndarray) -> np.ndarray:
        """Place the trajectories on the figure."""
        tracks = place_tracks(rows, figure["cameras"], figure["boxes"])
        return bundle(tracks=tracks, cells=figure["cells"], steps=figure["steps"])

    def joined(self, arrays: Sequence[np.ndarray], frames: int) -> np.ndarray:
        """The bundle of consecutive pieces, each of which shares a frame with the next."""
        return bundle(
            tracks=sample_stream((piece["tracks"] for piece in arrays), self.tracks),
            cells=np.concatenate([piece["cells"] for piece in arrays]),
            steps=np.concatenate([piece["steps"] for piece in arrays]),
        )

    def play(self, video: Video) -> Iterator[list[Panel]]:
        """Yield each frame's trajectories, beside the figure."""
        for tracks, figure in zip(*(part.play(video) for part in self.parts)):
            yield tracks + figure


class FusedParts(Classifier):
    """A kernel ridge regression for each part, with classes weighed equally, and scores added.

    Parameters
    ----------
    use
        ``all``, or some of these parts joined by ``+``. ``tracks``: Fisher vectors of trajectories.
        ``speeds``: how fast and how abruptly each band of the figure moves. ``directions``: which
        way each of its cells moves. ``rhythm``: the step signals of the whole picture, matched at
        any tempo. ``timing``: the figure's bands, matched likewise.
    fusion
        ``learnt`` weighs each part by how well it names left-out training clips; ``equal`` does
        not.
    mirror
        Whether a clip and its mirror image count as the same.
    places
        Whether a trajectory's place on the figure, and its speed, join its descriptors.
    ridge
        How far the regression prefers small coefficients to a close fit.
    components
        The Gaussians in each descriptor's mixture.
    examples
        How many trajectories of the training set a mixture is learnt from.
    passes
        The most rounds of expectation maximisation.
    window
        Frames of rhythm that are matched in one piece; at most 0.6 of the typical training clip.
    stretch
        The largest ratio of tempos that is tried.
    seed
        Of the random draws.
    """

    limits: ClassVar[Limits] = KernelSVM.limits | MatchedRhythm.limits | {"ridge": (1e-4, 10**4)}

    def __init__(
        self,
        use: str = "all",
        fusion: str = "learnt",
        mirror: bool = True,
        places: bool = True,
        ridge: float = 1.0,
        components: int = 32,
        examples: int = 12_000,
        passes: int = 8,
        window: int = 100,
        stretch: float = 1.9,
        seed: int = 0,
    ) -> None:
        self.use, self.fusion, self.mirror, self.places = use, fusion, mirror, places
        self.ridge, self.components, self.examples = ridge, components, examples
        self.passes, self.window, self.stretch, self.seed = passes, window, stretch, seed

    def check(self) -> None:
        check_positive(self.get_params())
        super().check()
        if self.use != "all" and not set(self.use.split("+")) <= set(PARTS):
            raise InputError(f"use must be all, or some of {'+'.join(PARTS)}")
        if self.fusion not in ("learnt", "equal"):
            raise InputError(f"fusion must be learnt or equal, not {self.fusion!r}")

    def fit(self, samples: Samples, labels: Sequence[str]) -> Self:
        """Remember the clips' codes, and learn a regression for each of `parts_`, and `shares_`."""
        self.check()
        self.classes_, classes = np.unique(labels, return_inverse=True)
        chosen = PARTS if self.use == "all" else self.use.split("+")
        self.parts_ = np.array([part for part in PARTS if part in chosen])
        self.lengths_ = np.array([len(sample["cells"]) for sample in samples])
        if "tracks" in chosen:
            self._learn_mixtures(samples)
        raw = []
        for part in self.parts_:
            codes = [self.encode(part, sample) for sample in samples]
            setattr(self, f"{part}_", np.concatenate(codes) if part in MATCHED else np.array(codes))
            known = self._known(part)
            raw.append(self._kernel(part, known, known))

        # Centred, and with a mean of 1 on the diagonal, the kernels are on one scale.
        self.means_ = np.mean(raw, axis=1)
        self.spreads_ = np.array([np.diag(k).mean() - k.mean() + 1e-6 for k in raw])
        fits = [ridge_regression(kernel, classes, self.ridge) for kernel in self._standardised(raw)]
        self.coefficients_, left_out = map(np.array, zip(*fits))
        self.shares_ = np.full(len(fits), 1 / len(fits))
        if self.fusion == "learnt":
            self.shares_ = fusion_weights(left_out, classes)
        return self

    def decision_function(self, samples: Samples) -> np.ndarray:
        """Scores (clips, classes). A clip's sum to 0, so above 0 is likelier than the average."""
        return self.scores_and_likeness(samples)[0]

    def likeness(self, samples: Samples) -> np.ndarray:
        """The parts' weighted kernel (clips, training clips), which is at most 1."""
        return self.scores_and_likeness(samples)[1]

    def scores_and_likeness(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """Both for the cost of one. The scores need every part's kernel, and not just their sum."""
        kernels = self.kernels(samples)
        scores = np.array(self._standardised(kernels)) @ self.coefficients_
        return np.tensordot(self.shares_, scores, 1), np.tensordot(self.shares_, kernels, 1)

    def kernels(self, samples: Samples) -> list[np.ndarray]:
        """The kernel (clips, training clips) of each of `parts_`."""
        return [
            self._kernel(part, [self.encode(part, sample) for sample in samples], self._known(part))
            for part in self.parts_
        ]

    def encode(self, part: str, sample: np.ndarray) -> np.ndarray:
        """What one part keeps of a clip: a vector, a vector for each view, or signals (T, C)."""
        cells = sample["cells"]
        match part:
            case "tracks":
                return self._fisher_vectors(sample["tracks"])
            case "speeds":
                return speed_profile(cells)
            case "directions":
                views = [cells, mirrored_cells(cells)] if self.mirror else [cells]
                return np.array([direction_profile(view) for view in views])
            case "rhythm":
                return normalise(sample["steps"])
            case _:  # Rightward motion is left out, since it depends on the way the figure faces.
                return normalise(band_signals(cells)[:, 1:].reshape(len(cells), -1))

    def _known(self, part: str) -> Any:
        """The training clips' codes."""
        codes = getattr(self, f"{part}_")
        return np.split(codes, np.cumsum(self.lengths_)[:-1]) if part in MATCHED else codes

    def _kernel(self, part: str, codes: Any, known: Any) -> np.ndarray:
        match part:
            case "tracks":
                return (np.asarray(codes) @ known.T).astype(float)
            case "speeds":
                return gaussian_kernel(np.asarray(codes), known, known)
            case "directions":
                first, every = np.asarray(codes)[:, 0], np.concatenate(known)
                return np.mean([gaussian_kernel(first, v, every) for v in known.swapaxes(0, 1)], 0)
            case _:
                window = min(self.window, int(0.6 * np.median(self.lengths_)))
                return similarities(codes, known, window, self.stretch)

    def _standardised(self, kernels: list[np.ndarray]) -> list[np.ndarray]:
        scaled = zip(kernels, self.means_, self.spreads_)
        return [centred(kernel, means) / spread for kernel, means, spread in scaled]

    def _learn_mixtures(self, samples: Samples) -> None:
        rows = pooled_rows(samples, self.examples, self.seed, lambda sample: sample["tracks"])
        if len(rows) < 2:  # A benchmark's clips may leave no track, and a mixture needs points.
            rows = np.zeros((2, rows.shape[1]), np.float32)
        if self.mirror:
            rows[::2] = mirrored_tracks(rows[::2])
        for name, columns in placed_columns(rows, self.places).items():
            axes = _axes(rows[:, columns], len(PLACES) * self.places)
            points = rows[:, columns] @ axes
            mixture = learn_mixture(points, self.components, self.passes, self.seed)
            setattr(self, f"{name}_axes_", axes)
            setattr(self, f"{name}_mixture_", mixture.astype(np.float32))

    def _fisher_vectors(self, rows: np.ndarray) -> np.ndarray:
        """The five descriptors' Fisher vectors end to end, with a length of 1."""
        if self.mirror:
            rows = np.concatenate([rows, mirrored_tracks(rows)])
        vectors = []
        for name, columns in placed_columns(rows, self.places).items():
            axes, mixture = getattr(self, f"{name}_axes_"), getattr(self, f"{name}_mixture_")
            points = rows.take(columns, axis=1) @ axes
            vectors.append(power_normalise(fisher_vector(points, mixture)))
        return np.concatenate(vectors, dtype=np.float32) / len(vectors) ** 0.5


def _axes(rows: np.ndarray, places: int) -> np.ndarray:
    """A descriptor's principal axes. The `places` after it are only scaled, to a like spread."""
    descriptors, rest = np.hsplit(rows, [rows.shape[1] - places])
    axes = learn_projection(descriptors)[:, :AXES]
    scales = (descriptors @ axes).std(axis=0).mean() / (rest.std(axis=0) + 0.01)
    return block_diag(axes, np.diag(scales)).astype(np.float32)


def dancer(profile: str) -> Method:
    """One method for any dance or action, which learns what to trust from its training set."""
    stage = TracksAndFigure(**asdict(trajectory_stage(profile)))
    estimator = FusedParts(components=COMPONENTS[profile], examples=EXAMPLES[profile])
    return Method((stage,), estimator)
