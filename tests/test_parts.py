"""Parts, and methods that a researcher joins from them."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    HalvingGridSearchCV,
    KFold,
    RandomizedSearchCV,
    ShuffleSplit,
    StratifiedKFold,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import motionbook as mb
from canaries.samples import labelled
from motionbook import methods
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.results import Result
from motionbook.errors import InputError
from motionbook.flow import optical_flow
from motionbook.methods import BagOfWords, ChiSquaredSVM, FisherVectors, Trajectories
from motionbook.methods.classifier import estimators_in, fit_classifier
from motionbook.methods.registry import METHODS, make_method

SMALL = {"side": 64, "tracks": 500}


def words(**settings):
    return make_pipeline(BagOfWords(words=32, examples=2000), ChiSquaredSVM(**settings))


@pytest.fixture
def grouped(swings):
    """The swings, with each clip's first and second half as two recordings of one group."""
    rows = [
        f"{clip.relative_to(swings)},{clip.parent.name},{clip.relative_to(swings)},{start},{end}"
        for clip in sorted(swings.glob("*/*"))
        for start, end in ((0, 0.8), (0.8, 1.6))
    ]
    (swings / "labels.csv").write_text("\n".join(["path,label,group,start,end", *rows]), "utf-8")
    return swings


@pytest.mark.parametrize("name", [name for each in methods.CLASSIFIERS.values() for name in each])
def test_our_classifiers_pass_scikit_learns_checks(name):
    classifier = getattr(methods, name)()
    if name == "PartVote":
        assert not get_tags(classifier).input_tags.two_d_array
    else:
        assert len(check_estimator(classifier, on_skip=None)) > 40


@pytest.mark.parametrize("name", METHODS)
def test_each_part_of_a_named_method_behaves_as_an_estimator(name):
    estimator = make_method(name, "smoke").estimator
    samples, labels = labelled(name, 6, seed=0)
    for part in estimators_in(estimator).values():
        if type(part).__module__.startswith("motionbook."):
            assert getattr(methods, type(part).__name__) is type(part)
            with pytest.raises(NotFittedError):
                getattr(part, "transform" if hasattr(part, "transform") else "predict")(samples)
    fitted = clone(estimator).fit(samples, labels)
    assert fitted.decision_function(samples).shape == (6, 3)
    assert list(fitted.predict(samples[::-1])) == list(fitted.predict(samples)[::-1])
    assert (
        clone(estimator).fit(samples[:2] * 2, labels[:2] * 2).decision_function(samples).ndim == 1
    )


@pytest.mark.parametrize("name", METHODS)
def test_a_parts_defaults_are_its_sizes_at_quick(name):
    if name not in ("gei-paper", "gei-raw", "gei-deskew", "gei-homography", "dt-concat"):
        knobs = [knob for each in make_method(name, "quick").knobs().values() for knob in each]
        assert [knob.full for knob in knobs if knob.value != knob.default] == []
    table = mb.settings(name)
    assert METHODS[name].suits and all(table["help"]) and all(table["allowed"])


def test_parts_joined_by_hand_are_the_named_method(swings):
    ours = mb.evaluate(swings, "dt-sum")
    for classifier in (words(channels=5), words()):
        assert mb.evaluate(swings, mb.method(Trajectories(**SMALL), classifier)).decisions == (
            ours.decisions
        )


def test_another_flow_is_a_name_or_a_function_of_two_frames(swings):
    def still(before, after):
        return np.zeros((*before.shape, 2))

    found = {
        flow: mb.evaluate(swings, mb.method(Trajectories(**SMALL, flow=flow), words()))
        for flow in ("farneback", "dis", optical_flow, still)
    }
    assert [result.accuracy for result in found.values()] == [1, 1, 1, 0]
    assert len({result.name for result in found.values()}) == 4
    assert found["dis"].decisions != found["farneback"].decisions
    with pytest.raises(InputError, match="a flow must be"):
        mb.evaluate(swings, mb.method(Trajectories(flow=lambda a, b: a), words()))


def test_a_named_methods_extractor_takes_another_encoder_or_classifier(swings):
    fisher = make_pipeline(FisherVectors(2, 2000), LinearSVC())
    assert mb.evaluate(swings, mb.method("dt-sum", fisher)).accuracy == 1
    forest = mb.method("body-gei", RandomForestClassifier(20))
    result = mb.evaluate("shadow-walks", forest)
    assert result.total == 36 and result.accuracy > 0.5
    with pytest.raises(InputError, match="put an encoder"):
        mb.evaluate(swings, mb.method("dancer", SVC()))


def test_rows_as_wide_as_trajectories_are_not_taken_for_them():
    rows = list(np.random.default_rng(0).random((3, 40, 512)))
    assert BagOfWords(words=4).fit_transform(rows).shape == (3, 4)
    assert BagOfWords(words=4).fit_transform(labelled("dt-sum", 3, 0)[0]).shape == (3, 20)


class Watchful(ClassifierMixin, BaseEstimator):
    """A sample is its group's number. It scores 0 if it is asked about one that it was taught."""

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), set(np.ravel(X))
        return self

    def predict(self, X):
        return np.repeat(self.classes_[0], len(X))

    def score(self, X, y):
        return float(not self.seen_ & set(np.ravel(X)))


@pytest.mark.parametrize("cv", [None, 3, KFold(3, shuffle=True), StratifiedKFold(2), GroupKFold(3)])
@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
@pytest.mark.filterwarnings("ignore:The total space")
def test_inner_folds_keep_groups_apart(search, cv):
    groups = np.tile(np.arange(8), 3)
    samples, labels = list(groups[:, None]), ["ab"[group % 2] for group in groups]
    fitted = fit_classifier(search(Watchful(), {"knob": [0, 1]}, cv=cv), samples, labels, groups)
    assert fitted.cv_results_["mean_test_score"].tolist() == [1, 1]
    inside = make_pipeline(StandardScaler(), search(Watchful(), {"knob": [0, 1]}, cv=cv))
    assert fit_classifier(inside, samples, labels, groups)[-1].best_score_ == 1


@pytest.mark.parametrize("search", [GridSearchCV, HalvingGridSearchCV])
def test_a_search_tunes_a_method_and_its_choices_are_kept(search, grouped, tmp_path):
    more = {"min_resources": 8} if search is HalvingGridSearchCV else {}
    tuned = mb.method("dt-sum", search(words(), {"bagofwords__words": [1, 16]}, **more))
    result = mb.evaluate(grouped, tuned)
    assert result.chosen == [{"bagofwords__words": 16}] * 3
    result.save(tmp_path)
    [saved] = Result.fresh(tmp_path)
    assert (saved.chosen, saved.stale) == (result.chosen, False)
    mb.train(grouped, tuned).save(tmp_path / "m.model")
    assert mb.load(tmp_path / "m.model", tuned).chosen == {"bagofwords__words": 16}


@pytest.mark.parametrize(
    "splitter", [GroupKFold(3), StratifiedKFold(3, shuffle=True), ShuffleSplit(4, test_size=1)]
)
def test_any_splitter_is_a_protocol_and_parts_no_group(splitter, grouped):
    result = mb.evaluate(grouped, "single-frame", protocol=splitter)
    assert result.groups == 6
    assert len(set(result.decisions["fold"])) == splitter.get_n_splits()
    written = mb.evaluate(grouped, "single-frame", protocol=result.protocol)
    assert (written.name, written.decisions) == (result.name, result.decisions)


@pytest.mark.parametrize("protocol", [GroupKFold(30), "GroupKFold(x)", "train_test_split(1)", 3])
def test_a_splitter_that_cannot_work_gets_one_line(protocol, swings):
    with pytest.raises(InputError, match=r"GroupKFold|splitter"):
        mb.evaluate(swings, "single-frame", protocol=protocol)


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("walker", "side", 0),
        ("body-gei", "variance", 5),
        ("walker", "parts", "hed"),
        ("gei-tilt", "studio", 1),
        ("dt-sum", "words", 2.5),
        ("dt-sum", "words", True),
        ("idt-bow", "flow", "dis"),
    ],
)
def test_a_setting_is_refused_before_any_work(name, setting, value):
    with pytest.raises(InputError, match=f"{setting} must be"):
        make_method(name, "smoke", **{setting: value})


def test_one_experiment_has_one_name():
    def name(**changes):
        return Configuration("circle-dances", "dt-sum", **changes).name

    assert name(conditions={"skirts": 1}) == name(conditions={"skirts": 1.0}) != name()
    assert name(settings={"cost": 1}) == name(settings={"chisquaredsvm__cost": 1.0}) != name()
    assert name(settings={"cost": 100}) == name()


@pytest.mark.parametrize(
    ("typed", "value"),
    [('["HOG", "Ab"]', ["HOG", "Ab"]), ("(8, 4)", (8, 4)), ("True", True), ("HOG", "HOG")],
)
def test_a_value_is_read_as_it_was_typed(typed, value):
    from motionbook.cli.options import assignments

    assert assignments([f"a={typed}"]) == {"a": value}
