"""What carried an answer or a hit: which part of the method, where in the picture, and when.

Where and when are found by experiment. Each place's tracks, and then each moment, is taken away in
turn, and the rest is scored again. What the score loses is what that place or moment carried.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motionbook.methods.extractor import Stages
from motionbook.methods.method import Method
from motionbook.methods.occlusion import Tracks, scores_by_part, tracks_in, without
from motionbook.models.index import usable_pieces
from motionbook.models.model import Model
from motionbook.models.pieces import described_pieces, joins, piece_length, window_array
from motionbook.models.ranking import Codes, middle_of
from motionbook.models.search import Found, Hit
from motionbook.models.timeline import Segment
from motionbook.video.base import Video

MOMENTS, SHORTEST = 8, 0.4  # the most that a stretch is cut into, and their least seconds
GRID = 3  # places down the picture, and across each row of them


class Moment(NamedTuple):
    """Seconds from a recording's first frame, and what the score loses without them."""

    start: float
    end: float
    loss: float


class Place(NamedTuple):
    """A box, in shorter sides of the frame, and what the score loses without its tracks."""

    left: float
    top: float
    right: float
    bottom: float
    loss: float = 0.0

    def holds(self, tracks: Tracks) -> np.ndarray:
        """Which tracks (N,) have their middle in it."""
        x, y = tracks.points.mean(axis=1).T
        return (self.left <= x) & (x < self.right) & (self.top <= y) & (y < self.bottom)


class Evidence(NamedTuple):
    """What each part gave to a score, and the `moments` and `places`, the weightiest first.

    Those two are empty if the method's features do not say when, or where. The `tracks` are the
    ones in the weightiest third of the places.
    """

    parts: dict[str, float]
    moments: list[Moment]
    places: list[Place]
    tracks: Tracks | None


@dataclass(frozen=True)
class Trial:
    """A stretch as the `arrays` of its pieces, between `edges` in seconds, and how it is scored.

    `score` takes several versions of those arrays, and gives a number for each.
    """

    stages: Stages
    arrays: Sequence[np.ndarray]
    edges: Sequence[float]
    score: Callable[[list[list[np.ndarray]]], np.ndarray]
    parts: dict[str, float]

    def without(
        self, moments: Sequence[Moment] = (), tracks: Callable[[Tracks], np.ndarray] | None = None
    ) -> list[np.ndarray]:
        """The arrays, less some moments or some tracks."""

        def less(array: np.ndarray, origin: float) -> np.ndarray:
            def during(seconds: np.ndarray) -> np.ndarray:
                inside = [
                    (m.start <= origin + seconds) & (origin + seconds < m.end) for m in moments
                ]
                return np.any([np.zeros(len(seconds)), *inside], axis=0)

            chosen = tracks or (lambda found: during(found.seconds.mean(axis=1)))
            return without(self.stages, array, chosen, during)

        return list(map(less, self.arrays, self.edges))

    def evidence(self) -> Evidence:
        """Take away each moment, and each place's tracks."""
        start, end = self.edges[0], self.edges[-1]
        count = int(np.clip((end - start) / SHORTEST, 2, MOMENTS))
        moments = [Moment(*span, 0) for span in pairwise(np.linspace(start, end, count + 1))]
        tracks = self.tracks()
        places = _places(tracks) if tracks else []
        versions = [self.without([moment]) for moment in moments]
        if all(new is old for each in versions for new, old in zip(each, self.arrays)):
            return Evidence(self.parts, [], [], None)
        versions += [self.without(tracks=place.holds) for place in places]
        whole, *scores = self.score([list(self.arrays), *versions])
        weighed = [each._replace(loss=whole - left) for each, left in zip(moments + places, scores)]
        weighed.sort(key=lambda each: -each.loss)
        places = [each for each in weighed if isinstance(each, Place)]
        if tracks:
            strongest = [place.holds(tracks) for place in places[:GRID] if place.loss > 0]
            shown = np.any([np.zeros(len(tracks.points)), *strongest], axis=0)
            tracks = Tracks(tracks.points[shown], tracks.seconds[shown])
        return Evidence(self.parts, [m for m in weighed if isinstance(m, Moment)], places, tracks)

    def tracks(self) -> Tracks | None:
        """Those of all the pieces, on the recording's clock."""
        found = [(tracks_in(self.stages, a), origin) for a, origin in zip(self.arrays, self.edges)]
        timed = [(each.points, each.seconds + origin) for each, origin in found if each]
        return Tracks(*map(np.concatenate, zip(*timed))) if timed else None


def _places(tracks: Tracks) -> list[Place]:
    """Boxes that hold equal numbers of tracks, so that they fit a figure of any size."""

    def cuts(values: np.ndarray) -> np.ndarray:
        edges = np.quantile(values, np.linspace(0, 1, GRID + 1))
        return edges + np.r_[-1e-4, np.zeros(GRID - 1), 1e-4]

    x, y = tracks.points.mean(axis=1).T
    rows = pairwise(cuts(y)) if len(y) >= GRID**2 else ()
    return [
        Place(left, top, right, bottom)
        for top, bottom in rows
        if (inside := (top <= y) & (y < bottom)).any()
        for left, right in pairwise(cuts(x[inside]))
    ]


def answer_trial(
    fitted: Method,
    label: str,
    arrays: Sequence[np.ndarray],
    edges: Sequence[float],
    piece: float = 0.0,
) -> Trial:
    """How far `label` leads the mean class: in a recording, or a window of such pieces."""
    column = fitted.classes.index(label)

    def lead(scores: np.ndarray) -> np.ndarray:
        return scores[..., column] - scores.mean(axis=-1)

    def whole(version: Sequence[np.ndarray]) -> np.ndarray:
        return window_array(fitted.stages, version, piece) if version[1:] else version[0]

    def score(versions: list[list[np.ndarray]]) -> np.ndarray:
        return lead(fitted.score([whole(each) for each in versions]).classes.mean(axis=1))

    parts = {k: float(lead(v)) for k, v in scores_by_part(fitted, whole(arrays)).items()}
    return Trial(fitted.stages, arrays, edges, score, parts)


def segment_trials(model: Model, film: Video, segments: Sequence[Segment]) -> list[Trial | None]:
    """For each segment of a timeline, its first window; or None, if it is of no class."""
    stages, seconds = model.method.stages, piece_length(model.calibration)
    edges, pieces = described_pieces(film, stages, seconds)
    clock, trials = np.add(edges, film.start_time), list[Trial | None]()
    for start, end, label in segments:
        first, after = np.abs(clock - [[start], [end]]).argmin(axis=1)
        after = min(after, first + 1 + joins(stages))
        arrays = [piece.load() for piece in pieces[first:after]] if label else []
        span = edges[first : after + 1]
        trials.append(answer_trial(model.method, label, arrays, span, seconds) if label else None)
    return trials


def hit_trial(found: Found, hit: Hit, film: Video) -> Trial:
    """A hit's score; of a long one, that of its middle."""
    stages, query, origin = found.method.stages, found.query, film.start_time
    every = usable_pieces(film, stages, 1)
    pieces = middle_of([p for p in every if hit.start < origin + (p.start + p.end) / 2 < hit.end])
    arrays, stretch = [piece.features.load() for piece in pieces], np.array([[0, len(pieces)]])
    known = {id(array): Codes.of(query.aspects, [array]) for array in arrays}

    def score(version: list[np.ndarray]) -> float:
        codes = Codes.joined([known.get(id(a)) or Codes.of(query.aspects, [a]) for a in version])
        scores = query.closely(codes, stretch, query.by_codes(codes, stretch))
        return float(found.scale.shares(scores).sum())

    edges = [*(piece.start for piece in pieces), pieces[-1].end]
    parts = found.parts[found.hits.index(hit)]
    return Trial(stages, arrays, edges, lambda each: np.array(list(map(score, each))), parts)
