import unicodedata
from operator import attrgetter

import pytest

from laying_out import labels_and_groups, lay_out, summary
from motionbook.benchmark.protocols import make_folds
from motionbook.datasets.folder import read_folder
from motionbook.datasets.registry import DATASETS, is_present, load_dataset
from motionbook.datasets.transfer import export_labels, exported_name
from motionbook.errors import InputError

CLEAN = (
    "path,label,group,split\nx/ά 1.mp4,Συρτός,g1,train\nx/b.mp4,Συρτός,g1,train\nc.mp4,007,,test\n"
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        CLEAN.replace("/", "\\").replace("c.mp4", ".\\C.MP4"),
        CLEAN.replace("path,label,group", "Path , LABEL,Groups").replace("train", "Train"),
        CLEAN.replace("b.mp4,Συρτός,g1", "b.mp4,ΣΥΡΤΌΣ,G1"),
        "My dances,,,\n\n" + CLEAN.replace("\n", ",\n,,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", '; "').replace('; "', "; ").replace("007", '"007"'),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("test", "ｔｅｓｔ"),
        "split,notes,group,label,path\ntest,,,007,c.mp4\n"
        'train,"a, b",g1,Συρτός,x/b.mp4\ntrain,,g1,Συρτός,x/ά 1.mp4',
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, text):
    lay_out(tmp_path, unicodedata.normalize("NFD", "x/ά 1.mp4"), "x/b.mp4", "c.mp4")
    (tmp_path / "Labels.CSV").write_bytes(text.encode())
    assert summary(tmp_path) == [
        ("c.mp4", "007", "c.mp4", "test"),
        ("x/b.mp4", "Συρτός", "g1", "train"),
        ("x/ά 1.mp4", "Συρτός", "g1", "train"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,label\na/1.mp4,Συρτός".encode("cp1253"), "save it as 'CSV UTF-8'"),
        (b"a/1.mp4,x", "needs a header"),
        (b"path,label\n", "lists no recordings"),
        (b"path,label\n\na/2.mp4,x", "line 3: the folder has no recording 'a/2.mp4'"),
        (b"path,label\na/1.mp4,x\na\\1.mp4,y", "listed twice"),
        (b"path,split\na/1.mp4,maybe", "train or test, not 'maybe'"),
        (b"path,label\na/1.mp4,x,y", "more cells than columns"),
        (b"path,lable\na/1.mp4,x", "is column 'lable' meant"),
        (b"path,start_frame,end_frame\na/1.mp4,1,9", "in place of 'start_frame', give start"),
        (b"path,start,duration\na/1.mp4,1,9", "in place of 'duration', give start"),
        (b"path,strat,end\na/1.mp4,1,9", "is column 'strat' meant"),
        (b"path,label,label\na/1.mp4,x,y", "more than one label column"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(tmp_path, content, message):
    (lay_out(tmp_path, "a/1.mp4") / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_folder(tmp_path)


def test_an_unlisted_recording_is_not_left_out_silently(tmp_path, caplog):
    (lay_out(tmp_path, "a/1.mp4", "b/2.mp4") / "labels.csv").write_text("path,group\na/1.mp4,g")
    assert labels_and_groups(tmp_path) == [("a", "g")]
    assert "b/2.mp4: left out" in caplog.text


def with_sheet(folder, text, *names):
    (lay_out(folder, *names) / "labels.csv").write_text(text, encoding="utf-8")
    return folder


def test_columns_that_are_ignored_are_named(tmp_path, caplog):
    with_sheet(tmp_path, "path,class,outfit,state,from\na/1.mp4,x,red,good,Crete", "a/1.mp4")
    assert labels_and_groups(tmp_path) == [("x", "a/1.mp4")]
    assert "ignoring 'outfit', 'state', 'from'" in caplog.text


def test_a_number_is_the_same_group_or_session_however_it_is_formatted(tmp_path):
    text = "path;label;group;session\n1.mp4;1;7;1\n2.mp4;01;07;1.0\n3.mp4;1;7.1;1,00\n4.mp4;1;70;10"
    with_sheet(tmp_path, text, "1.mp4", "2.mp4", "3.mp4", "4.mp4")
    assert [(r.label, r.group, r.session) for r in read_folder(tmp_path).recordings] == [
        ("1", "7", "1"),
        ("01", "7", "1"),
        ("1", "7.1", "1"),
        ("1", "70", "10"),
    ]


@pytest.mark.parametrize("inner", ["", "a/"])
def test_the_folders_split_holds_where_the_sheet_gives_none(tmp_path, inner):
    names = [f"{side}/{inner}1.mp4" for side in ("test", "train", "val")]
    with_sheet(tmp_path, "path,label\n" + "".join(f"{name},x\n" for name in names), *names)
    assert [row[3] for row in summary(tmp_path)] == ["test", "train", "validation"]


@pytest.mark.parametrize("side", ["test", "Valid"])
def test_a_group_on_both_sides_is_refused_by_train_too(tmp_path, motionbook, side):
    text = f"path,group,split\na/1.mp4,g,train\nb/2.mp4,,train\na/3.mp4,G,{side}"
    with_sheet(tmp_path, text, "a/1.mp4", "b/2.mp4", "a/3.mp4")
    status, _, message = motionbook("train", tmp_path, "--method", "dt-sum", "-o", tmp_path / "m")
    assert status == 1
    assert "group 'g' is on both sides of the given split: a/1.mp4" in message


def test_published_names_give_the_groups_that_the_sheet_leaves_out(tmp_path):
    names = [f"person0{k}_{action}_d1.avi" for k in (1, 2) for action in ("boxing", "walking")]
    rows = [f"{name},{label}\n" for name, label in zip(names, ["still", "moving"] * 2)]
    with_sheet(tmp_path, "path,label\n" + "".join(rows), *names)
    assert [row[2] for row in summary(tmp_path)] == ["person01"] * 2 + ["person02"] * 2


def test_a_sheet_inside_an_unpacked_archive_is_read(tmp_path):
    with_sheet(tmp_path / "unzipped", "path,group\na/1.mp4,g\nb/2.mp4,g", "a/1.mp4", "b/2.mp4")
    assert labels_and_groups(tmp_path) == [("a", "g"), ("b", "g")]
    with pytest.raises(InputError, match=r"labels\.csv covers only part"):
        read_folder(lay_out(tmp_path, "c/3.mp4"))


def test_a_sheet_under_another_name_is_not_passed_over_in_silence(tmp_path, caplog):
    read_folder(lay_out(tmp_path, "a/1.mp4", "labels.csv.txt"))
    assert "labels.csv.txt: left out, because only labels.csv is read" in caplog.text


@pytest.mark.parametrize("name", [name for name, entry in DATASETS.items() if entry.protocols])
def test_an_exported_set_is_read_back_with_its_classes_groups_and_folds(tmp_path, name):
    if not is_present(name):
        pytest.skip(f"needs the real data set {name}")
    dataset = load_dataset(name, "smoke" if name.startswith("mocap") else "quick")
    export_labels(dataset, lay_out(tmp_path, *map(exported_name, dataset.recordings)))
    copy = read_folder(tmp_path)
    assert [r.name for r in copy.recordings] == list(map(exported_name, dataset.recordings))
    facts = attrgetter("label", "group", "session", "split", "splits", "choreography")
    assert list(map(facts, copy.recordings)) == list(map(facts, dataset.recordings))
    assert copy.protocols[0] == dataset.protocols[0]
    assert make_folds(copy.recordings, copy.protocols[0]) == make_folds(
        dataset.recordings, dataset.protocols[0]
    )
