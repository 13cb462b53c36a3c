"""The gait classifiers and error rates."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from motionbook.benchmark.counting import equal_error_rate
from motionbook.errors import InputError
from motionbook.gait.classify import FisherCentroids, NearestNeighbour
from motionbook.gait.parts import SHAPE, PartVote


def clusters(seed, each, features):
    """Three classes that differ in two features, under a large nuisance common to all."""
    rng, labels = np.random.default_rng(seed), np.repeat([0, 1, 2], each)
    samples = rng.normal(size=(3 * each, features)) + rng.normal(0, 8, (3 * each, 1))
    samples[:, :2] += 5 * np.eye(3)[labels, :2]
    return samples, labels


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("classifier", [FisherCentroids(), PartVote(parts="head")])
def test_rounding_does_not_name_the_walk_that_was_left_out(classifier, seed):
    rng, labels = np.random.default_rng(seed), np.repeat(np.arange(8), 4)
    samples = np.tile(rng.random(np.prod(SHAPE)), (32, 1)) * (seed % 2)
    samples[-3:] = rng.random(samples[-3:].shape)
    answers = cross_val_predict(classifier, samples, labels, cv=LeaveOneOut())
    assert set(answers[:-4]) == {0}  # the same features get the same name


def test_plain_lda_agrees_with_scikit_learn():
    train, (test, _) = clusters(0, 40, 5), clusters(1, 40, 5)
    ours, theirs = FisherCentroids(shrinkage=0), LinearDiscriminantAnalysis()
    assert np.array_equal(ours.fit(*train).predict(test), theirs.fit(*train).predict(test))


def test_shrinkage_rescues_lda_from_few_samples():
    train, test = clusters(0, 10, 30), clusters(1, 100, 30)
    plain, shrunk, none = (FisherCentroids(1, s).fit(*train).score(*test) for s in (0, 0.05, 1))
    assert shrunk > 0.9 > max(plain, none)


@pytest.mark.parametrize("model", [FisherCentroids(), NearestNeighbour()])
def test_one_sample_a_class_gives_a_finite_score_for_each(model):
    images = np.random.default_rng(0).random((2, 8, 6))
    scores = model.fit(images, ["b", "a"]).scores_and_similarity(images)[0]
    assert scores.shape == (2, 2) and np.isfinite(scores).all()
    assert list(model.predict(images)) == ["b", "a"]


def test_a_shrinkage_over_one_is_refused():
    with pytest.raises(InputError, match="shrinkage"):
        FisherCentroids(shrinkage=2).fit(*clusters(0, 3, 4))


def test_equal_error_rate_of_two_gaussians():
    genuine = np.arange(20000) % 2 == 0
    scores = np.random.default_rng(0).normal(2 * genuine)
    assert equal_error_rate(genuine, scores) == pytest.approx(norm.cdf(-1), abs=0.01)
    assert equal_error_rate(genuine, 1.0 * genuine) == 0
