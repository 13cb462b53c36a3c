import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import motionbook as mb
from motionbook.errors import InputError
from motionbook.methods import LinearSVM, NearestNeighbour
from motionbook.methods.extractor import bundle
from motionbook.methods.fusion import Fusion
from motionbook.methods.registry import located, make_method


def fused(first, second, labels, groups=None):
    members = Fusion([LinearSVM(), NearestNeighbour()], [1, 1], ["first", "second"])
    samples = [bundle(member0=a, member1=b) for a, b in zip(first, second)]
    return members.fit(samples, labels, groups), samples


def test_the_member_that_knows_gets_the_weight():
    rng, classes = np.random.default_rng(0), np.arange(60) % 3
    knows, noise = np.eye(3)[classes] + rng.normal(0, 0.2, (60, 3)), rng.normal(size=(60, 3))
    model, samples = fused(noise, knows, classes)
    assert model.chosen_["second"] > 0.8
    assert np.mean(model.predict(samples) == classes) == 1


def test_a_member_that_only_remembers_groups_gets_little():
    rng, groups = np.random.default_rng(0), np.arange(120) % 30
    classes = groups % 3
    fair = np.eye(3)[classes] + rng.normal(0, 0.4, (120, 3))
    memory = rng.normal(size=(30, 8))[groups] + rng.normal(0, 0.01, (120, 8))
    assert fused(fair, memory, classes, groups)[0].chosen_["second"] < 0.3
    assert fused(fair, memory, classes)[0].chosen_["second"] > 0.5


def test_a_fused_method_is_evaluated_trained_saved_and_used(swings, tmp_path, motionbook):
    result = mb.evaluate(swings, "dt-sum+single-frame")
    assert result.accuracy > 0.8 and not result.stale
    assert result.decisions == mb.evaluate(swings, mb.fuse("dt-sum", "single-frame")).decisions
    assert [list(shares) for shares in result.chosen] == [["dt-sum", "single-frame"]] * 3

    model, clip = tmp_path / "m.model", swings / "up down" / "take 1.MOV"
    method = ("--method", "dt-sum+rhythm", "--set", "words=8", "--set", "rhythm__side=48")
    assert motionbook("train", swings, *method, "-o", model)[0] == 0
    loaded = mb.load(model)
    assert loaded.method.settings().items() >= {"words": 8, "rhythm__side": 48}.items()
    assert loaded.predict(clip).label == loaded.predict(clip, timeline=True).label == "up down"
    assert mb.inspect(clip, "dt-sum+rhythm", tmp_path)[0].shown.endswith(".mp4")


def test_members_may_be_ones_own_and_may_differ_in_their_views(tmp_path):
    both = mb.fuse("walker", mb.method("body-gei", RidgeClassifier()))
    result = mb.evaluate("shadow-walks", both)
    assert result.total == 18 and result.accuracy > 0.7
    mb.train("shadow-walks", both).save(tmp_path / "m.model")
    assert mb.load(tmp_path / "m.model", both).chosen.keys() == result.chosen[0].keys()


def test_a_name_is_split_at_each_plus_that_is_not_in_a_path(tmp_path):
    assert located("c++/a.py:mine + dancer", tmp_path) == f"{tmp_path / 'c++/a.py'}:mine+dancer"
    with pytest.raises(InputError, match="no method is called 'xclp'"):
        make_method("dancer+xclp", "smoke")
    with pytest.raises(InputError, match="write dancer__side or xclip__side"):
        make_method("dancer+xclip", "smoke", side=32)
    with pytest.raises(InputError, match="two or more"):
        mb.fuse("dancer")
