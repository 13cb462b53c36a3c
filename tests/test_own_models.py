"""A model of one's own method gives, once loaded, the scores that it gave before."""

import io
import json
import shutil
import sys
import zipfile

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import motionbook as mb
from encoding import encode, swinging, texture
from motionbook.errors import InputError
from motionbook.models.serialisation import SKOPS, pack_objects, unpack_objects

OWN_FILE = """
import pathlib
from sklearn.linear_model import LogisticRegression
import motionbook as mb

with pathlib.Path(__file__).with_name("runs.log").open("a") as log:
    log.write("ran ")
FLOOR = 50

def helper(profile):
    return (profile > FLOOR).sum()

def spreads(frames):
    return [helper(frames.std(axis=0).sum(axis=k)) for k in (0, 1)]

mine = mb.method(spreads, LogisticRegression())
"""


def spreads(frames, alpha=50, fps=2, profile=1):
    return [(frames.std(axis=0).sum(axis=k) > alpha).sum() * fps * profile for k in (0, 1)]


def motion(frames):
    """A row for each frame that moved much, so that recordings differ in length."""
    change = np.abs(np.diff(frames.astype(float), axis=0))
    rows = np.column_stack([change.mean(axis=2).std(axis=1), change.mean(axis=1).std(axis=1)])
    return rows[rows.sum(axis=1) > 2]


def rooted(table):
    return np.sqrt(table)


class Private(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self._means = {label: X[y == label].mean(axis=0) for label in self.classes_}
        return self

    def decision_function(self, X):
        return -np.transpose([np.abs(X - self._means[c]).sum(axis=1) for c in self.classes_])

    def predict(self, X):
        return self.classes_[self.decision_function(X).argmax(axis=1)]


class Forgetful(Private):
    def __getstate__(self):
        return vars(self) | {"_means": {k: 0 * v for k, v in vars(self).get("_means", {}).items()}}


class Counts(TransformerMixin, BaseEstimator):
    def fit(self, recordings, labels=None):
        self.kmeans = KMeans(3, n_init=1, random_state=0).fit(np.concatenate(recordings))
        self.fitted_ = True
        return self

    def transform(self, recordings):
        return np.array([np.bincount(self.kmeans.predict(r), minlength=3) for r in recordings])


@pytest.fixture
def clip(swings):
    return swings / "up down" / "take 1.MOV"


@pytest.mark.parametrize(
    "mine",
    [
        mb.method(spreads, RidgeClassifier(alpha=0.5)),
        mb.method(spreads, Private()),
        mb.method(motion, make_pipeline(Counts(), FunctionTransformer(rooted), SVC())),
    ],
    ids=["shared keywords", "private state", "own encoder"],
)
def test_it_scores_alike_after_saving(mine, swings, clip, tmp_path):
    model = mb.train(swings, mine)
    model.save(tmp_path / "m.model")
    loaded = mb.load(tmp_path / "m.model", mine)
    assert loaded.predict(clip) == model.predict(clip)
    assert (loaded.predict(clip).label, loaded.stale) == ("up down", False)
    assert mb.evaluate(swings, mine).accuracy > 0.8


def test_a_shared_keyword_is_two_settings(swings, tmp_path):
    mine = mb.method(spreads, RidgeClassifier())
    with pytest.raises(InputError, match="spreads__alpha or ridgeclassifier__alpha"):
        mb.evaluate(swings, mine, settings={"alpha": 3})
    changes = {"spreads__alpha": 60, "spreads__fps": 3, "spreads__profile": 2}
    mb.train(swings, mine, settings=changes).save(tmp_path / "m.model")
    kept = mb.load(tmp_path / "m.model", mine).method.settings()
    assert kept.items() >= (changes | {"frames__fps": 25, "ridgeclassifier__alpha": 1}).items()


def test_a_model_that_would_score_otherwise_is_not_written(swings, tmp_path):
    model = mb.train(swings, mb.method(spreads, Forgetful()))
    with pytest.raises(InputError, match="no model was written"):
        model.save(tmp_path / "out" / "m.model")
    assert list((tmp_path / "out").iterdir()) == []


def test_a_function_with_the_name_of_one_of_ours_does_not_pass_for_it(swings, clip, tmp_path):
    mine = mb.method(spreads, SVC(), name="rhythm")
    mb.train(swings, mine).save(tmp_path / "m.model")
    assert mb.load(tmp_path / "m.model", mine).predict(clip).label == "up down"


@pytest.mark.parametrize("folder", ["code", "my-packages", "site-packages"])
@pytest.mark.parametrize("edit", [("> FLOOR", "< FLOOR"), ("= 50", "= 5000")])
def test_an_edit_to_a_helper_is_seen(folder, edit, swings, clip, tmp_path, motionbook, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    file, model = tmp_path / folder / "idea.py", tmp_path / "m.model"
    file.parent.mkdir()
    file.write_text(OWN_FILE)
    mine = f"{file}:mine"
    motionbook("train", swings, "--method", mine, "-o", model)
    motionbook("evaluate", swings, "--method", mine)
    assert file.with_name("runs.log").read_text() == "ran ran "
    _, before, said = motionbook("predict", model, clip, "--method", mine)
    assert "has changed" not in said
    moved = shutil.copytree(file.parent, tmp_path / "moved") / "idea.py"
    assert not mb.load(model, f"{moved}:mine").stale
    file.write_text(OWN_FILE.replace(*edit))
    _, after, said = motionbook("predict", model, clip, "--method", mine)
    assert "has changed" in said and after != before


@pytest.mark.parametrize("classifier", [LogisticRegression(), RandomForestClassifier(5), SVC()])
def test_a_stock_classifier_says_none_of_these(classifier, tmp_path):
    for seed in range(12):
        kind = ("across", "down")[seed % 2]
        encode(tmp_path / "swings" / kind / f"{seed}.mp4", swinging(kind, seed))
    flicker = encode(tmp_path / "a.mp4", (np.dstack([texture(64, 96, k)] * 3) for k in range(30)))
    model = mb.train(tmp_path / "swings", mb.method(spreads, classifier))
    assert model.predict(flicker).unknown
    assert sum(answer.unknown for answer in model.predict_all([tmp_path / "swings"])) <= 2


def rewritten(model, change):
    with zipfile.ZipFile(model) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(members["model.json"])
    change(about)
    with zipfile.ZipFile(model, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(about)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    "edit",
    [{"whole": {"usual": "x"}}, {"piece": "long"}, {"piece": -1}, {"window": 3}, {"total": None}],
)
def test_an_edited_calibration_gets_one_line(edit, swings, tmp_path):
    mb.train(swings, "single-frame").save(tmp_path / "m.model")
    rewritten(tmp_path / "m.model", lambda about: about["calibration"].update(edit))
    with pytest.raises(InputError, match="calibration is damaged"):
        mb.load(tmp_path / "m.model")


def test_a_parameter_that_scikit_learn_has_gained_since_gets_its_default():
    fitted = LogisticRegression().fit([[0], [1]], ["a", "b"])
    content, older = pack_objects(fitted)[SKOPS], io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(older, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"warm_start"', b'"long_since"'))
    assert unpack_objects(fitted, older.getvalue()).get_params() == fitted.get_params()


def test_another_scikit_learn_that_scores_otherwise_is_named(swings, tmp_path, monkeypatch):
    mine, trained_with = mb.method(spreads, LogisticRegression()), sklearn.__version__
    mb.train(swings, mine).save(tmp_path / "m.model")
    monkeypatch.setattr(sklearn, "__version__", "9.9")
    assert mb.load(tmp_path / "m.model", mine).classes
    monkeypatch.setattr(LogisticRegression, "decision_function", lambda self, X: self.renamed_)
    with pytest.raises(InputError, match=f"install scikit-learn=={trained_with},"):
        mb.load(tmp_path / "m.model", mine)


@pytest.mark.parametrize(
    ("classifier", "field", "value"),
    [
        (RandomForestClassifier(2), "left_child", 10**6),
        (RandomForestClassifier(2), "right_child", 0),
        (RandomForestClassifier(2), "feature", 99),
        (HistGradientBoostingClassifier(max_iter=1), "left", 10**6),
        (HistGradientBoostingClassifier(max_iter=1), "feature_idx", 99),
        (KNeighborsClassifier(algorithm="kd_tree"), "idx_end", 10**6),
    ],
)
def test_a_tree_that_points_outside_itself_is_not_loaded(classifier, field, value):
    table = np.random.default_rng(0).random((90, 3))
    content = pack_objects(classifier.fit(table, table[:, 0] > 0.5))[SKOPS]
    assert unpack_objects(classifier, content).score(table, table[:, 0] > 0.5) > 0.8
    altered = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(altered, "w") as new:
        for name in old.namelist():
            member = old.read(name)
            if name.endswith(".npy") and field in (
                (a := np.load(io.BytesIO(member))).dtype.names or ()
            ):
                a[field][0] = value
                np.save(buffer := io.BytesIO(), a)
                member = buffer.getvalue()
            new.writestr(name, member)
    with pytest.raises(InputError, match="points outside"):
        unpack_objects(classifier, altered.getvalue())
