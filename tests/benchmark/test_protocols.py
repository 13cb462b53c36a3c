from dataclasses import replace

import numpy as np
import pytest

from motionbook.benchmark.protocols import Fold, make_folds
from motionbook.benchmark.scoring import score_fold
from motionbook.datasets.recording import Recording
from motionbook.datasets.registry import DATASETS
from motionbook.errors import InputError
from motionbook.methods.method import Method
from motionbook.methods.svm import LinearSVM


def recordings(*triples):
    return [Recording(str(k), None, *triple) for k, triple in enumerate(triples)]


@pytest.mark.parametrize("protocol", ["three-fold", "leave-one-out"])
@pytest.mark.parametrize("seed", range(5))
def test_each_recording_is_tested_once_and_groups_stay_whole(protocol, seed):
    rng = np.random.default_rng(seed)
    pairs = [(c, f"{c}{g}") for c in "abc" for g in range(4) for _ in range(rng.integers(1, 4))]
    data = recordings(*rng.permutation(pairs).tolist())
    folds = make_folds(data, protocol)
    assert sorted(i for fold in folds for i in fold.test) == list(range(len(data)))
    for fold in folds:
        assert not {data[i].group for i in fold.train} & {data[i].group for i in fold.test}


def test_the_gait_protocols():
    walks = recordings(*[(p, f"{p}{s}{w}", s) for p in "ab" for s in "12" for w in range(3)])
    assert make_folds(walks, "mixed")[0].test == (0, 3, 6, 9)
    assert make_folds(walks, "cross-view")[0] == Fold(
        (1, 2, 4, 5, 7, 8, 10, 11), (0, 3, 6, 9), 0, -1
    )
    assert make_folds(walks, "cross-session")[0].test == (0, 1, 2, 6, 7, 8)


def test_a_class_that_cannot_be_split_is_named():
    with pytest.raises(InputError, match="class 'b' is too small"):
        make_folds(recordings(("a", "1"), ("a", "2"), ("b", "3"), ("b", "3")), "three-fold")


def test_an_uneven_set_is_scored_even_where_a_class_has_nothing_to_train_on():
    data = recordings(("a", "1"), ("a", "2"), ("b", "1"), ("b", "2"), ("c", "2"))
    with pytest.raises(InputError, match="class 'c' is too small"):
        make_folds(data, "leave-one-out")
    folds = make_folds([replace(r, uneven=True) for r in data], "leave-one-out")
    assert [fold.test for fold in folds] == [(0, 2), (1, 3, 4)]


def street_dances():
    return [
        Recording(row["path"], None, row["label"], row["group"], choreography=row["choreography"])
        for row in DATASETS["street-dances"].manifest()
    ]


def test_the_kth_dancer_of_each_style_is_in_fold_k():
    data = street_dances()
    for k, fold in enumerate(make_folds(data, "three-fold")):
        for tested in (data[i] for i in fold.test):
            dancers = dict.fromkeys(r.group for r in data if r.label == tested.label)
            assert list(dancers).index(tested.group) == k


def test_new_choreography_tests_each_take_once_on_unseen_dancers_and_pieces():
    data = street_dances()
    folds = make_folds(data, "new-choreography")
    assert sorted(i for fold in folds for i in fold.test) == list(range(190))
    for fold in folds:
        seen = {data[i].group for i in fold.train} | {data[i].choreography for i in fold.train}
        assert not any({data[i].group, data[i].choreography} & seen for i in fold.test)


@pytest.mark.parametrize("protocol", ["official", "new-choreography", "given-split"])
def test_a_protocol_says_what_the_recordings_lack(protocol):
    with pytest.raises(InputError, match=r"split|choreography"):
        make_folds(recordings(("a", "1"), ("b", "2")), protocol)


def test_validation_recordings_neither_train_nor_are_tested():
    sides = ["train", "validation", "test"] * 2
    data = [Recording(str(k), None, "ab"[k // 3], str(k), split=s) for k, s in enumerate(sides)]
    assert make_folds(data, "given-split") == [Fold((0, 3), (2, 5))]


def test_an_unusable_recording_is_an_error_and_test_data_teaches_nothing():
    class Watched(LinearSVM):
        def remember(self, rows):
            assert np.abs(rows).max() == 1
            super().remember(rows)

    features = [np.array([1.0]), np.array([-1.0]), None, np.array([5.0]), np.array([7.0]), None]
    fold, method = Fold((0, 1, 2), (3, 4, 5)), Method((), Watched())
    decisions = score_fold(method, fold, features, "uvwxyz", "abaaba").decisions
    assert [decision[:4] for decision in decisions] == [
        ("x", "a", "a", 1),
        ("y", "b", "a", 2),
        ("z", "a", "", 0),
    ]
