"""Rank the stretches of an archive by how like a query they are, with no labels.

Each aspect of the method scores every stretch by its codes. Its scores are counted in standard
deviations above the archive's mean, which puts all aspects on one scale, and are then joined.
Aspects that match signals in time are slow, so they do that for a shortlist alone.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self, TypeVar

import numpy as np

from motionbook.methods.extractor import bundle
from motionbook.methods.method import Method
from motionbook.methods.similarity import Aspect, aspects_of, unit
from motionbook.support.estimators import Samples

T = TypeVar("T")
TEACHERS = 256  # the most pieces that codebooks and means are learnt from
SHORTLIST, YARDSTICKS = 96, 48  # stretches that are matched: the best, and some from all along
MATCHED = 3  # the most pieces of a stretch that are matched in time, from its middle
MIRRORED = 0.25  # what a match with the query's mirror image costs, in standard deviations
DISCOUNT = 0.5  # the share of a stretch's usual match that is taken off its match with a query
EVEN = 100  # the frames of a query whose signals count as much as any other aspect
_ROWS_AT_ONCE = 256


def learn_aspects(method: Method, arrays: Samples) -> list[Aspect]:
    """A method's aspects, fitted to some of an archive's arrays."""
    aspects = aspects_of(method)
    for aspect in aspects:
        aspect.similarity.fit([aspect.sample(each) for each in spread_out(arrays, TEACHERS)])
    return aspects


def spread_out(items: Sequence[T], most: int) -> list[T]:
    """Up to `most` items, from all along a sequence."""
    count = min(len(items), most)
    return [items[k * len(items) // count] for k in range(count)]


def middle_of(pieces: Sequence[T]) -> Sequence[T]:
    """The pieces of a stretch that are matched in time."""
    return pieces[max(len(pieces) - MATCHED, 0) // 2 :][:MATCHED]


@dataclass(frozen=True)
class Codes:
    """Pieces in compact form: a bundle with fields for each aspect ``k``.

    ``codes{k}`` (N, D) are bytes, which ``scales{k}`` (N,) bring back to length 1. Any
    ``signals{k}`` (T, C) stand end to end, and have ``lengths{k}`` and ``usual{k}`` matches (N,).
    """

    fields: np.ndarray

    @classmethod
    def of(cls, aspects: Sequence[Aspect], arrays: Iterable[np.ndarray]) -> Self:
        """Encode pieces' arrays, of which only one is held at a time."""
        return cls.joined([cls(_encoded(aspects, array)) for array in arrays])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One after another."""
        names = parts[0].fields.dtype.names or ()
        return cls(bundle(**{n: np.concatenate([p.fields[n] for p in parts]) for n in names}))

    def cosines(self, aspect: int, probes: np.ndarray) -> np.ndarray:
        """Of probes (V, D) with each piece: (V, N)."""
        codes = self.fields[f"codes{aspect}"]
        blocks = (codes[k : k + _ROWS_AT_ONCE] for k in range(0, len(codes), _ROWS_AT_ONCE))
        products = np.concatenate([block.astype(np.float32) @ probes.T for block in blocks])
        return products.T * self.fields[f"scales{aspect}"]

    def signals(self, aspect: int, stretches: np.ndarray) -> list[np.ndarray]:
        """The signals in the middle of each stretch: (S, 2) first pieces, and those after."""
        edges = np.append(0, self.fields[f"lengths{aspect}"].cumsum())
        middles = [middle_of(range(*stretch)) for stretch in stretches.tolist()]
        signals = self.fields[f"signals{aspect}"]
        return [signals[edges[m[0]] : edges[m[-1] + 1]].astype(np.float32) for m in middles]

    def usual_matches(self, aspect: int, stretches: np.ndarray) -> np.ndarray:
        """How well those signals match most of the archive's: (S,)."""
        usual = self.fields[f"usual{aspect}"]
        return np.array([usual[middle_of(range(*each))].mean() for each in stretches.tolist()])


def _encoded(aspects: Sequence[Aspect], array: np.ndarray) -> np.ndarray:
    fields: dict[str, np.ndarray] = {}
    for k, aspect in enumerate(aspects):
        code = aspect.similarity.encode(aspect.sample(array))
        scale = np.abs(code).max(keepdims=True) / 127 + 1e-12
        fields |= {f"codes{k}": np.rint(code / scale).astype(np.int8)[None], f"scales{k}": scale}
        if (signals := aspect.similarity.signals(aspect.sample(array))) is not None:
            fields[f"signals{k}"] = signals.astype(np.float16)
            fields[f"lengths{k}"] = np.array([len(signals)])
            fields[f"usual{k}"] = np.array([aspect.similarity.usual_match(signals)])
    return bundle(**fields)


@dataclass(frozen=True)
class Query:
    """What is looked for: the arrays of its pieces, and any of its mirror image, as `views`."""

    aspects: Sequence[Aspect]
    views: Sequence[Samples]

    @cached_property
    def probes(self) -> list[np.ndarray]:
        """For each aspect, the mean of the pieces' probes: (views, V, D)."""
        return [
            unit(np.array([sum(a.similarity.probes(a.sample(p)) for p in v) for v in self.views]))
            for a in self.aspects
        ]

    @cached_property
    def signals(self) -> dict[int, list[np.ndarray]]:
        """For each aspect that has any, each view's signals, from the middle of the query."""
        found: dict[int, list[np.ndarray]] = {}
        for (k, aspect), view in product(enumerate(self.aspects), self.views):
            every = [aspect.similarity.signals(aspect.sample(piece)) for piece in middle_of(view)]
            if timed := [each for each in every if each is not None]:
                found.setdefault(k, []).append(np.vstack(timed))
        return found

    @property
    def trust(self) -> np.ndarray:
        """A weight for each aspect. The longer signals are, the less they can match by chance."""
        frames = [
            len(self.signals[k][0]) if k in self.signals else EVEN for k in range(len(self.aspects))
        ]
        return np.sqrt(np.divide(frames, EVEN))

    def by_codes(self, codes: Codes, stretches: np.ndarray) -> np.ndarray:
        """The mean cosine over each stretch's pieces: (aspects, views, stretches)."""
        found = []
        for k, probes in enumerate(self.probes):
            cosines = (
                codes.cosines(k, probes.reshape(-1, probes.shape[2]))
                .reshape(*probes.shape[:2], -1)
                .max(axis=1)
            )
            sums = np.pad(cosines.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))
            found.append(np.diff(sums[:, stretches])[..., 0] / np.diff(stretches)[:, 0])
        return np.array(found)

    def closely(self, codes: Codes, stretches: np.ndarray, rough: np.ndarray) -> np.ndarray:
        """`rough`, from :meth:`by_codes`, with the matches of the aspects that have signals."""
        found = rough.copy()
        for k, signals in self.signals.items():
            found[k] = self.aspects[k].similarity.match(signals, codes.signals(k, stretches))
            found[k] -= DISCOUNT * codes.usual_matches(k, stretches)
        return found


class Scale(NamedTuple):
    """What is usual between a query and an archive. Each field has a value for each aspect."""

    means: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, query: Query, rough: np.ndarray, fair: np.ndarray) -> Self:
        """From the `rough` scores of all stretches, and the close scores of a `fair` sample.

        The members of a fused method have an equal say, however many aspects each has.
        """
        usual = [fair[k] if k in query.signals else rough[k] for k in range(len(rough))]
        means, spreads = np.array([(each.mean(), each.std() + 1e-3) for each in usual]).T
        weights, standard = query.trust, rough / (rough.std(axis=(1, 2), keepdims=True) + 1e-3)
        members = np.array([aspect.member or 0 for aspect in query.aspects])
        for its in (members == member for member in set(members)):
            spread = np.tensordot(weights[its], standard[its], 1).std()
            weights[its] /= max(spread, weights[its].max()) * len(set(members))
        return cls(means, weights / spreads)

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """What each aspect gives (aspects, stretches), for the view that fits a stretch best."""
        shares = (scores - self.means[:, None, None]) * self.weights[:, None, None]
        shares[:, 1:] -= MIRRORED / len(shares)
        return shares[:, shares.sum(axis=0).argmax(axis=0), np.arange(shares.shape[2])]


class Ranking(NamedTuple):
    """The numbers of stretches, best first, and what each aspect gave them: (aspects, hits)."""

    order: np.ndarray
    shares: np.ndarray
    scale: Scale


def rank(
    query: Query,
    stretches: np.ndarray,
    rough: np.ndarray,
    closely: Callable[[np.ndarray], np.ndarray],
    top: int,
) -> Ranking:
    """The `top` stretches that do not overlap, of (S, 2) first pieces and those after the last.

    `rough` is from :meth:`Query.by_codes`. Given the numbers of some stretches, `closely` gives
    their scores by :meth:`Query.closely`.
    """
    scores = Scale.of(query, rough, rough).shares(rough).sum(axis=0)
    # Neighbours share most of their pieces, so the shortlist takes at most 4 to a hit's length.
    starts, lengths = stretches[:, :1], np.diff(stretches)
    quarters = np.hstack([starts, starts + -(-lengths // 4)])
    shortlist = best_apart(scores, quarters, max(SHORTLIST, 8 * top))
    few = len(stretches) <= SHORTLIST + YARDSTICKS
    yardsticks = spread_out(range(len(stretches)), len(stretches) if few else YARDSTICKS)
    chosen = np.union1d(shortlist, yardsticks)
    close = closely(chosen)
    scale = Scale.of(query, rough, close[..., np.isin(chosen, yardsticks)])
    shares = scale.shares(close)
    best = best_apart(shares.sum(axis=0), stretches[chosen], top)
    return Ranking(chosen[best], shares[:, best], scale)


def best_apart(scores: np.ndarray, stretches: np.ndarray, count: int) -> np.ndarray:
    """The numbers of up to `count` stretches (S, 2), best first. None overlaps a better one."""
    taken: set[int] = set()
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable"):
        if len(kept) == count:
            break
        if taken.isdisjoint(pieces := range(*stretches[index])):
            taken.update(pieces)
            kept.append(index)
    return np.array(kept)
