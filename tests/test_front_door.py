import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

import motionbook as mb
from encoding import encode, swinging
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.classifier import class_scores, fit_classifier

CLASSIFIERS = [
    LogisticRegression(),
    RandomForestClassifier(10, random_state=0),
    KNeighborsClassifier(1),
    SVC(),
    SVC(decision_function_shape="ovo"),
    make_pipeline(StandardScaler(), SelectKBest(k="all"), SVC()),
    HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=1),
    MLPClassifier(4, solver="lbfgs", random_state=0),
    GridSearchCV(SVC(), {"C": [1, 10]}, cv=2),
]
OWN_FILE = """
import numpy as np
from sklearn.linear_model import LogisticRegression
import motionbook as mb
import sibling

GAIN = 1

def spreads(frames):
    moved = frames.std(axis=0)
    return [sibling.spread(moved.sum(axis=k) * GAIN) for k in (0, 1)]

mine = mb.method(spreads, LogisticRegression())
"""
SIBLING = "def spread(profile):\n    return (profile > 50).sum()\n"


def spreads(frames, floor=50):
    """How many columns, and how many rows, see motion."""
    return [(frames.std(axis=0).sum(axis=k) > floor).sum() for k in (0, 1)]


@pytest.fixture
def own(tmp_path, monkeypatch):
    """``FILE.py:NAME`` of a method that uses a module beside it."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "idea.py").write_text(OWN_FILE)
    (tmp_path / "sibling.py").write_text(SIBLING)
    yield f"{tmp_path / 'idea.py'}:mine"
    sys.modules.pop("sibling", None)


def test_the_designs_example(swings, tmp_path):
    result = mb.evaluate(str(swings), "dt-sum")
    assert result.interval[0] < result.accuracy == result.balanced_accuracy == 1
    assert list(result.decisions["scores"][0]) == ["up down", "Συρτός"]
    [row] = mb.compare(result, mb.evaluate(swings, "single-frame")).to_dict("records")
    assert (row["higher"], row["recordings"], row["significant"]) == ("dt-sum", 6, False)

    mb.train(swings, "dt-sum").save(str(tmp_path / "dances.model"))
    clip = str(encode(tmp_path / "clip.mov", swinging("down", 7)))
    answer = mb.load(str(tmp_path / "dances.model")).predict(clip)
    assert answer.label == answer.ranking[0].label == "up down"
    for shown in (result, result.decisions, answer, answer.ranking):
        assert "up down" in shown._repr_html_() or "100.0%" in shown._repr_html_()

    X, y, groups = mb.features(swings, "dt-sum")
    assert (len(X), X[0].shape[1], len(set(y)), len(set(groups))) == (6, 436, 2, 6)

    def history(frames):
        return np.abs(np.diff(frames.astype(float), axis=0)).mean(axis=(0, 2))

    assert mb.evaluate(swings, mb.method(history, RandomForestClassifier())).accuracy > 0.8


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda c: type(c).__name__)
def test_a_stock_classifier_decides_as_in_scikit_learn_and_is_saved(classifier, swings, tmp_path):
    mine = mb.method(spreads, classifier)
    X, y, groups = mb.features(swings, mine)
    theirs = cross_val_predict(classifier, X, y, groups=groups, cv=LeaveOneGroupOut())
    result = mb.evaluate(swings, mine, protocol="leave-one-out")
    assert list(result.decisions["predicted"]) == list(theirs)

    trained, clip = mb.train(swings, mine), swings / "up down" / "take 1.MOV"
    trained.save(tmp_path / "m.model")
    assert mb.load(tmp_path / "m.model", mine).predict(clip) == trained.predict(clip)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("classifier", CLASSIFIERS[:6], ids=lambda c: type(c).__name__)
def test_the_highest_score_is_the_classifiers_own_answer(classifier, classes):
    rng = np.random.default_rng(classes)
    samples, labels = list(rng.normal(size=(60, 2, 2))), [f"c{k % classes}" for k in range(30)]
    fitted = fit_classifier(classifier, samples[:30], labels)
    best = fitted.classes_[class_scores(fitted, samples).argmax(axis=1)]
    assert list(best) == list(fitted.predict(np.reshape(samples, (60, 4))))


def test_keywords_and_the_classifiers_parameters_are_settings(swings):
    mine = mb.method(spreads, make_pipeline(StandardScaler(), SVC()))
    assert not mb.features(swings, mine, settings={"floor": 10**6})[0].any()
    result = mb.evaluate(swings, mine, settings={"svc__gamma": 0.5, "floor": 50})
    assert result.settings == {"svc__gamma": 0.5}


@pytest.mark.parametrize(
    ("function", "classifier", "message"),
    [
        (lambda frames: None, SVC(), "must return an array of numbers"),
        (lambda frames: np.zeros(int(frames[0, 0, 0])), SVC(), "features of one shape"),
        (spreads, Ridge(), "is a regressor"),
        (spreads, KNeighborsClassifier(9), "n_neighbors"),
    ],
)
def test_a_method_that_cannot_work_gets_a_plain_error(function, classifier, message, swings):
    with pytest.raises(InputError, match=message):
        mb.evaluate(swings, mb.method(function, classifier))


def test_what_cannot_be_saved_is_refused_before_any_work(swings, cache):
    classifier = make_pipeline(FunctionTransformer(lambda X: X, lambda X: X), SVC())
    with pytest.raises(InputError, match="never names code"):
        mb.train(swings, mb.method(spreads, classifier))
    assert not cache.exists()
    assert mb.evaluate(swings, mb.method(spreads, classifier)).accuracy == 1


def test_a_model_that_names_code_is_not_loaded(swings, tmp_path):
    import skops.io

    from motionbook.models.serialisation import unpack_objects

    content = skops.io.dumps(make_pipeline(FunctionTransformer(subprocess.run), SVC()))
    with pytest.raises(InputError, match=r"holds subprocess\.run"):
        unpack_objects(SVC(), content)


def test_an_edit_to_anything_that_a_function_uses_is_seen(swings, tmp_path):
    (tmp_path / "offset.txt").write_text("0")
    notebook = {"__name__": "__main__", "np": np}

    def first_value(cell):
        exec(cell, notebook)
        return mb.features(swings, mb.method(notebook["feature"], SVC()))[0][0, 0]

    cells = f"""
GAIN = 1
class Base:
    def bias(self): return 0
class Helper(Base): pass
def inner(frame): return GAIN + Helper().bias() + np.loadtxt({str(tmp_path / "offset.txt")!r})
def feature(frames): return [inner(frame) for frame in frames[:1]]
"""
    assert first_value(cells) == 1
    assert first_value("GAIN = 2") == 2
    assert first_value("Base.bias = lambda self: 10") == 12
    (tmp_path / "offset.txt").write_text("100")
    assert first_value("") == 112
    assert first_value("def inner(frame): return -1") == -1


def test_a_file_is_a_method_on_several_cores_and_its_edits_are_seen(own, swings, tmp_path):
    def accuracy():
        command = [sys.executable, "-B", "-m", "motionbook", "evaluate", swings, "--method", own]
        return json.loads(subprocess.check_output([*command, "--json", "--jobs", "2"]))["accuracy"]

    assert accuracy() == 1
    (tmp_path / "sibling.py").write_text("def spread(profile):\n    return 0\n")
    assert accuracy() == 0.5


def test_a_model_of_ones_own_method_needs_that_method(own, swings, tmp_path, motionbook):
    model, clip = tmp_path / "m.model", swings / "up down" / "take 1.MOV"
    assert motionbook("train", swings, "--method", own, "-o", model)[0] == 0
    status, _, err = motionbook("predict", model, clip)
    assert (status, "--method FILE.py:NAME" in err) == (1, True)
    status, out, err = motionbook("predict", model, clip, "--method", own)
    assert (status, out.split("\t")[1], "has changed" in err) == (0, "up down", False)
    with pytest.raises(InputError, match="was not trained with"):
        mb.load(model, mb.method(np.mean, LogisticRegression()))


def named(array, members):
    return next(name for name in members if name.endswith(f"{array}.npy"))


def rewritten(model, change):
    with zipfile.ZipFile(model) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(members.pop("model.json"))
    change(about, members)
    with zipfile.ZipFile(model, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"model.json": json.dumps(about)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("stored", [False, True], ids=["new", "format 1"])
@pytest.mark.parametrize(
    "change",
    [
        lambda about, members: members.pop(named("weights_", members)),
        lambda about, members: members.update(
            {named("weights_", members): members[named("offsets_", members)]}
        ),
        lambda about, members: about.update(method="streaklines"),
        lambda about, members: about.update(method="os:system"),
        lambda about, members: members.update({"more_.npy": bytes(2**24)}),
    ],
    ids=["no array", "wrong shape", "wrong method", "no method", "too large"],
)
def test_a_damaged_model_gets_one_line(change, stored, swings, tmp_path, motionbook):
    model = tmp_path / "m.model"
    if stored:
        model.write_bytes((Path(__file__).parent / "stored/model-format-1.zip").read_bytes())
    else:
        mb.train(swings, "dt-sum", settings={"words": 8}).save(model)
    rewritten(model, change)
    status, out, err = motionbook("predict", model, swings / "up down" / "take 1.MOV")
    assert (status, out) == (1, "")
    assert err.splitlines()[-1].startswith("motionbook: ")


def test_an_encrypted_model_gets_one_line(tmp_path):
    content = bytearray((Path(__file__).parent / "stored/model-format-1.zip").read_bytes())
    content[content.index(b"PK\x01\x02") + 8] |= 1
    (tmp_path / "m.model").write_bytes(content)
    with pytest.raises(InputError, match="encrypted"):
        mb.load(tmp_path / "m.model")


def test_predicting_one_bad_file_raises_its_cause(swings, tmp_path):
    with pytest.raises(UnusableRecording, match=r"gone\.mp4: no such file"):
        mb.train(swings, "single-frame").predict(tmp_path / "gone.mp4")


def test_only_results_on_the_same_recordings_are_compared():
    first, second = (mb.evaluate("circle-dances", "single-frame", seed=seed) for seed in (0, 1))
    with pytest.raises(InputError, match="same recordings"):
        mb.compare(first, second)
    assert list(mb.compare(first, first)["p"]) == [1]


def test_the_package_and_its_help_import_nothing_slow():
    script = "import sys, motionbook, motionbook.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "cv2", "sklearn", "pandas", "av", "scipy"} & set(loaded)
