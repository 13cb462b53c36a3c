"""The canaries of the protocols, of the loop that turns folds into decisions, and of fusion."""

from functools import partial

import numpy as np

from canaries.sketch import exactly, sketch
from motionbook.benchmark.protocols import PROTOCOLS, Fold, make_folds, refuse_copies
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.gait.classify import FisherCentroids, NearestNeighbour
from motionbook.methods import LinearSVM
from motionbook.methods.extractor import bundle
from motionbook.methods.fusion import Fusion
from motionbook.methods.method import Method
from motionbook.video.base import Frames


def recordings():
    """Three classes in uneven groups, some of which have several classes."""
    rng, made = np.random.default_rng(0), []
    for group in range(24):
        sides = tuple(rng.choice(["train", "train", "test"], 3).tolist())
        split = ("train", "test", "train", "validation")[group % 4]
        for _ in range(rng.integers(1, 4)):
            label = "abc"[group % 3 if group < 18 else rng.integers(3)]
            facts = {"split": split, "splits": sides, "choreography": f"{label}{rng.integers(6)}"}
            made.append(Recording(str(len(made)), None, label, str(group), str(group % 2), **facts))
    return made


def protocol_outputs(name):
    folds = make_folds(recordings(), name)
    yield "folds", exactly([(f.train, f.test, f.train_view, f.test_view) for f in folds])


def refused_copies():
    """Whether one video may stand under two names: in one group, in two, and in two classes."""
    video = Frames(np.zeros((2, 4, 4, 3), np.uint8))
    for label, group in ("a1", "a2", "b1"):
        pair = [Recording("x", video, "a", "1"), Recording("y", video, label, group)]
        try:
            yield refuse_copies(pair, "three-fold")
        except InputError:
            yield "refused"


def tied_answers():
    """The name that each of 28 equal samples gets when it is left out, beside 3 odd ones."""
    rng, labels = np.random.default_rng(0), np.repeat(list("abcdefgh"), 4)
    for left_out in range(28):
        samples = np.vstack([np.tile(rng.random(40), (29, 1)), rng.random((3, 40))])
        others = np.arange(32) != left_out
        yield str(FisherCentroids().fit(samples[others], labels[others]).predict(samples[:1])[0])


def scoring_outputs():
    yield "copies", exactly(*refused_copies())
    yield "ties", exactly(*tied_answers())
    rng, labels = np.random.default_rng(0), ["abc"[k % 3] for k in range(30)]
    features = [rng.normal(k % 3, 1.5, (2, 3)) if k % 7 else None for k in range(30)]
    names, sides = [str(k) for k in range(30)], (tuple(range(18)), tuple(range(18, 30)))
    runs = {
        "one view": (1, Fold(*sides), None),
        "both views": (2, Fold(*sides), None),
        "across views": (2, Fold(*sides, 0, -1), None),
        "shuffled": (1, Fold(*sides), 5),
    }
    for name, (views, fold, shuffle) in runs.items():
        method = Method((), NearestNeighbour(), views)
        decisions = score_fold(method, fold, features, names, labels, shuffle).decisions
        yield name, exactly([decision[:4] for decision in decisions])
        yield f"{name}, nearest", exactly([decision.nearest for decision in decisions])


def fusion_outputs():
    rng, classes = np.random.default_rng(0), np.arange(60) % 3
    members = [np.eye(3)[classes] + rng.normal(0, noise, (60, 3)) for noise in (0.5, 0.9)]
    samples = [bundle(member0=first, member1=second) for first, second in zip(*members)]
    fusion = Fusion([LinearSVM(), NearestNeighbour()], [1, 1], ["first", "second"])
    for name, groups in {"grouped": np.arange(45) % 15, "alone": None}.items():
        fitted = fusion.fit(samples[:45], classes[:45], groups)
        yield name, sketch(fitted.decision_function(samples[45:]))


CANARIES = {"scoring": scoring_outputs, "fusion": fusion_outputs} | {
    f"protocol {name}": partial(protocol_outputs, name) for name in PROTOCOLS
}
