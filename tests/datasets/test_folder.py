import os
import sys
import unicodedata

import pytest

from laying_out import labels_and_groups, lay_out, link, summary
from motionbook.datasets import cdnet_bus_station
from motionbook.datasets.folder import find_recordings, read_folder
from motionbook.errors import InputError
from motionbook.video.read import images_in


def test_class_folders_of_videos_and_frames_with_strays(tmp_path):
    wanted = ["a b/clip 9.MOV", "a b/clip 10.mp4", "Συρτός/walk"]
    strays = ["a b/._clip 9.MOV", "a b/notes.docx", "a b/cover1.jpg", ".git/x.mp4", "README.txt"]
    strays += ["__MACOSX/a b/x.mp4", "a b/photos/me.jpg", "Συρτός/.DS_Store"]
    lay_out(tmp_path, *wanted[:2], "Συρτός/walk/1.png", "Συρτός/walk/2.png", *strays)
    assert summary(tmp_path) == [(name, name.split("/")[0], name, "") for name in wanted]


def test_a_wrapping_folder_is_not_a_class(tmp_path):
    lay_out(tmp_path, "unzipped/a/1.mp4", "unzipped/b/1.mp4")
    assert [label for label, _ in labels_and_groups(tmp_path)] == ["a", "b"]


def test_train_and_test_folders_are_a_split_and_not_classes(tmp_path):
    lay_out(tmp_path, "Test/a/1.mp4", "train/a/2.mp4", "train/b/3.mp4")
    assert [row[1::2] for row in summary(tmp_path)] == [
        ("a", "test"),
        ("a", "train"),
        ("b", "train"),
    ]
    assert read_folder(tmp_path).protocols[0] == "given-split"


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            ["boxing/person01_boxing_d1_uncomp.avi", "person02_jogging_d4_uncomp.avi"],
            [("boxing", "person01"), ("jogging", "person02")],
        ),
        (
            ["daria_wave1.avi", "run/lena_run2.avi"],
            [("wave1", "daria"), ("run", "lena")],
        ),
        (
            [
                "001-bkgrd-090.avi",
                "001-nm-01-090.avi",
                "002/cl-02/018/1.png",
                "002/cl-02/018/2.png",
            ],
            [("001", "001-nm-01"), ("002", "002/cl-02")],
        ),
        (
            [f"gaitdb/{p}/00_1/{p}-00_1-00{k}.png" for p in ("fyc", "hy") for k in (1, 2)],
            [("fyc", "gaitdb/fyc/00_1"), ("hy", "gaitdb/hy/00_1")],
        ),
    ],
    ids=["KTH", "Weizmann", "CASIA B", "CASIA A"],
)
def test_published_layouts(tmp_path, names, expected):
    assert labels_and_groups(lay_out(tmp_path, *names)) == expected


def test_kths_walking_clips_alone_are_passes_by_person(tmp_path):
    lay_out(tmp_path, "person01_walking_d1_uncomp.avi", "person02_walking_d1_uncomp.avi")
    (tmp_path / "00sequences.txt").write_text("person01_walking_d1\t\tframes\t1-75, 152-225\n")
    first, second, other = read_folder(tmp_path).recordings
    assert (first.label, second.video.start, other.label) == ("person01", 151, "person02")
    assert first.session == second.session == "d1"
    assert first.group == second.group != other.group


def test_a_loose_video_is_named(tmp_path):
    with pytest.raises(InputError, match=r"loose\.mp4 has no class"):
        read_folder(lay_out(tmp_path, "a/1.mp4", "b/1.mp4", "loose.mp4"))


KTH = [f"{a}/person0{k}_{a}_d1_uncomp.avi" for a in ("boxing", "walking") for k in (1, 2)]
KTH_READ = [(action, f"person0{k}") for action in ("boxing", "walking") for k in (1, 2)]
linux_names = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's freedom of names")


def frames(*folders):
    return [f"{folder}/{k:03}.png" for folder in folders for k in (1, 2, 3)]


@pytest.mark.parametrize(
    "names",
    [
        [KTH[0].replace(".avi", " (1).avi"), *KTH[1:]],
        [KTH[0].replace("person", "Copy of PERSON"), *KTH[1:]],
        frames(*(name.removesuffix(".avi") for name in KTH)),
        KTH + frames(*(f"frames/{name.removesuffix('_uncomp.avi')}" for name in KTH)),
    ],
    ids=["numbered copy", "renamed", "frames", "videos and their frames"],
)
def test_an_untidy_kth_keeps_its_people(tmp_path, names):
    assert labels_and_groups(lay_out(tmp_path, *names)) == KTH_READ


@pytest.mark.parametrize("stray", ["demo.gif", "boxing/mine.mp4", "extra/mine.mp4"])
def test_a_stray_among_published_names_is_left_out_by_its_name(tmp_path, caplog, stray):
    assert labels_and_groups(lay_out(tmp_path, *KTH, stray)) == KTH_READ
    assert f"{stray}: left out" in caplog.text


def test_a_few_published_clips_among_ones_own_keep_their_person(tmp_path):
    lay_out(tmp_path, "a/1.mp4", "a/ido_run.avi", "b/1.mp4", "b/ido_walk.avi")
    assert [row[2] for row in summary(tmp_path)] == ["a/1.mp4", "ido", "b/1.mp4", "ido"]


def test_weizmanns_backgrounds_are_no_class(tmp_path):
    scenes = ["backgrounds/bg_015.avi", "backgrounds/lyova_bg.avi", "backgrounds/moshe_bg.avi"]
    lay_out(tmp_path, "bend/daria_bend.avi", "run/daria_run.avi", *scenes)
    assert labels_and_groups(tmp_path) == [("bend", "daria"), ("run", "daria")]


@pytest.mark.parametrize("gif", ["a.gif", "001/a.gif", "001/nm-01/090.gif", "001/nm-01/090/a.gif"])
def test_casia_b_with_a_stray_gif_keeps_its_walks(tmp_path, caplog, gif):
    views = ["001/nm-01/072", "001/nm-01/090", "002/nm-01/090"]
    lay_out(tmp_path, *frames(*views), gif)
    assert summary(tmp_path) == [(v, v[:3], v[:9], "") for v in views]
    assert ".gif: left out" in caplog.text


def test_j_hmdbs_download_is_read_once_with_its_source_videos_as_groups(tmp_path):
    clips = [f"kick_ball/Cup_kick_ball_f_cm_np1_le_med_{k}" for k in (0, 1)]
    clips += ["run/Film_(1949)_run_u_nm_np1_fr_goo_3"]
    lay_out(tmp_path, *(f"ReCompress_Videos/{clip}.avi" for clip in clips))
    lay_out(tmp_path, *frames(*(f"Rename_Images/{clip}" for clip in clips)))
    lay_out(tmp_path, "splits/run_test_split1.txt")
    expected = [("kick_ball", "cup_kick_ball")] * 2 + [("run", "film_(1949)_run")]
    assert labels_and_groups(tmp_path) == expected
    assert labels_and_groups(tmp_path / "Rename_Images") == expected


@pytest.mark.parametrize("actions", [["walking"], ["boxing", "walking"]])
def test_class_folders_of_people_stand_over_kths_names(tmp_path, actions):
    names = [f"p{k}/person{k}_{a}_d{d}.avi" for k in ("04", "14") for a in actions for d in (1, 3)]
    assert labels_and_groups(lay_out(tmp_path, *names)) == [(name[:3], name) for name in names]


def test_class_folders_of_actions_stand_over_kths_names(tmp_path):
    lay_out(tmp_path, *(name.replace("boxing/", "arms/") for name in KTH))
    assert labels_and_groups(tmp_path) == [("arms", p) for _, p in KTH_READ[:2]] + KTH_READ[2:]


def test_folders_that_are_not_taken_as_classes_get_a_message(tmp_path, caplog):
    lay_out(tmp_path, *(f"part{1 + k // 3}/00{k}-nm-01-090.avi" for k in (1, 2, 3)))
    assert [row[1] for row in summary(tmp_path)] == ["001", "002", "003"]
    assert "classes are taken from the recordings' names" in caplog.text


@pytest.mark.parametrize("word", ["val", "Valid", "validation"])
@pytest.mark.parametrize(
    "form", ["{0}/{1}", "zip/{0}/{1}", "{1}/{0}", "{0}/{0}/{1}", "{0}/videos/{1}"]
)
def test_validation_is_neither_a_class_nor_a_test(tmp_path, word, form):
    lay_out(
        tmp_path, *(form.format(s, c) + "/1.mp4" for s in ("test", "train", word) for c in "ab")
    )
    assert sorted(row[1::2] for row in summary(tmp_path)) == [
        (label, side) for label in "ab" for side in ("test", "train", "validation")
    ]


def test_a_split_in_an_archives_folder_holds_for_published_names(tmp_path):
    lay_out(tmp_path, *(f"kth/{s}/{name}" for s, name in zip(["train", "test"] * 2, KTH)))
    assert [row[2:] for row in summary(tmp_path)[1:3]] == [
        ("person02", "test"),
        ("person01", "train"),
    ]


def test_with_nothing_held_out_train_is_only_a_word(tmp_path):
    lay_out(tmp_path, "car/training/1.mp4", "train/1.mp4")
    assert [row[1::2] for row in summary(tmp_path)] == [("car", ""), ("train", "")]


@pytest.mark.parametrize(
    ("odd", "message"), [("dev/a/9.mp4", "has no split"), ("test/9.mp4", "has no class")]
)
def test_a_recording_outside_the_splits_classes_is_refused_by_name(tmp_path, odd, message):
    with pytest.raises(InputError, match=rf"9\.mp4 {message}"):
        read_folder(lay_out(tmp_path, "train/a/1.mp4", "train/b/1.mp4", odd))


def test_what_the_program_drew_is_never_data(tmp_path):
    own = ["a/1.mp4", "a/take-rhythm-20240131.mp4", "a/take-two-0a1b2c3d.mp4", "b/walk"]
    drawn = [
        f"{place}/{k}-mine-12345678.seen.{suffix}"
        for place in (".", "a", "seen", "b/walk")
        for k in (1, 2)
        for suffix in ("mp4", "png")
    ]
    lay_out(tmp_path, *own[:3], *frames("b/walk"), *drawn)
    assert [row[0] for row in summary(tmp_path)] == own
    assert len(images_in(tmp_path / "b/walk")) == 3


def test_frames_that_a_video_displaces_are_not_left_out_silently(tmp_path, caplog):
    lay_out(tmp_path, *frames("a/walk"), "a/walk/film.mp4")
    assert [row[0] for row in summary(tmp_path)] == ["a/walk/film.mp4"]
    assert "3 images are left out, because it holds film.mp4" in caplog.text


@linux_names
def test_class_folders_are_spelled_as_a_sheet_would_read_them(tmp_path):
    composed, decomposed = (unicodedata.normalize(form, "συρτός") for form in ("NFC", "NFD"))
    spellings = ["Syrtos", "syrtos", "syrtos ", composed, decomposed]
    lay_out(tmp_path, *(f"{folder}/{k}.mp4" for k, folder in enumerate(spellings)))
    assert [row[1] for row in summary(tmp_path)] == ["Syrtos"] * 3 + [composed] * 2
    with pytest.raises(InputError, match=r"two recordings called συρτός/3\.mp4"):
        read_folder(lay_out(tmp_path, f"{decomposed}/3.mp4"))


@linux_names
@pytest.mark.parametrize("name", [b"set/mu\xf1eira/1.mp4", b"mu\xf1eira/a/1.mp4"])
def test_a_name_in_latin_1_gets_one_line(tmp_path, motionbook, name):
    name = os.fsdecode(name)
    folder = lay_out(tmp_path, name) / name.split("/")[0]
    status, _, message = motionbook("evaluate", lay_out(folder, "b/1.mp4"), "--method", "dt-sum")
    assert (status, message.count("\n")) == (1, 1)
    assert r"mu\xf1eira has a name that is not UTF-8" in message


def test_a_dangling_link_is_refused_by_name(tmp_path):
    link(lay_out(tmp_path, "a/1.mp4", "b/1.mp4") / "c", tmp_path / "unplugged")
    with pytest.raises(InputError, match=r"c is a link to .*unplugged, which is not there"):
        read_folder(tmp_path)


def test_links_that_loop_are_followed_once(tmp_path):
    lay_out(tmp_path, "set/a/1.mp4", "elsewhere/2.mp4")
    link(tmp_path / "set/a/up", tmp_path)
    link(tmp_path / "set/b", tmp_path / "elsewhere")
    link(tmp_path / "elsewhere/back", tmp_path / "set")
    assert [path.name for path in find_recordings(tmp_path / "set")] == ["1.mp4", "2.mp4"]


@pytest.mark.parametrize("results", ["a-results", "results"])
def test_cdnet_is_found_beside_its_folder_of_results(tmp_path, monkeypatch, results):
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    root = lay_out(tmp_path / "cdnet-bus-station", f"{results}/shadow/busStation/bin1.png")
    wanted = lay_out(root / "dataset/shadow/busStation", "input/1.jpg", "groundtruth/1.png")
    (wanted / "temporalROI.txt").write_text("300 1250")
    [recording] = cdnet_bus_station.load("smoke", 0)
    assert recording.video.path == wanted / "input"
