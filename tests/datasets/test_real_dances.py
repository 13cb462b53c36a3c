"""J-HMDB in both of its layouts, and bachata, on stand-ins for their files."""

import cv2
import numpy as np
import pytest

from motionbook.benchmark.protocols import Fold, make_folds
from motionbook.datasets.jhmdb import source_video
from motionbook.datasets.registry import DATASETS, load_dataset
from motionbook.errors import InputError
from motionbook.video.sound import RATE, add_sound, sound_of
from motionbook.video.write import write_video

FRAMES = [np.full((48, 64, 3), 40 + 10 * k, np.uint8) for k in range(15)]
CLIPS = [
    (label, f"Film_[{k}]_{label}_f_cm_np1_le_med_{k}")
    for label in ("run", "wave")
    for k in range(3)
]


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONBOOK_DATA", str(tmp_path))
    return tmp_path


def touch_manifest(data, name):
    for row in DATASETS[name].manifest():
        (data / name / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        (data / name / row["path"]).touch()


def write_splits(folder):
    """The k-th clip of each class is tested in split k."""
    folder.mkdir(parents=True)
    for label, clip in CLIPS:
        for k in range(3):
            with (folder / f"{label}_test_split{k + 1}.txt").open("a", newline="") as file:
                file.write(f"{clip}.avi {2 if clip.endswith(str(k)) else 1} \r\n")


@pytest.mark.parametrize("as_frames", [False, True])
def test_jhmdb_is_read_as_its_owners_lay_it_out(data, as_frames):
    root = data / "jhmdb" / "downloads" / "JHMDB"
    write_splits(root / "splits")
    (root / "sub_splits").mkdir()
    (root / "sub_splits" / "run_test_split1.txt").write_text("other.avi 2\n")
    for label, clip in CLIPS:
        if as_frames:
            (folder := root / "Rename_Images" / label / clip).mkdir(parents=True)
            for k, frame in enumerate(FRAMES, 1):
                cv2.imencode(".png", frame)[1].tofile(folder / f"{k:05}.png")
        else:
            (folder := root / "ReCompress_Videos" / label).mkdir(parents=True, exist_ok=True)
            write_video(folder / f"{clip}.avi", FRAMES, 30)
    recordings = load_dataset("jhmdb", "quick").recordings
    assert [r.group for r in recordings] == ["Film_[0]", "Film_[1]", "Film_[2]"] * 2
    assert make_folds(recordings, "official")[1] == Fold((0, 2, 3, 5), (1, 4))
    assert [len(list(r.video)) for r in recordings] == [15] * 6


def test_a_faulty_download_of_jhmdb_is_named(data):
    write_splits(splits := data / "jhmdb" / "splits")
    with pytest.raises(InputError, match="lacks run/Film"):
        load_dataset("jhmdb", "quick")
    (splits / "run_test_split2.txt").unlink()
    with pytest.raises(InputError, match=r"run_test_split2\.txt does not list"):
        load_dataset("jhmdb", "quick")
    (splits / "run_test_split2.txt").write_text("\nclip.avi 3\n")
    with pytest.raises(InputError, match="line 2"):
        load_dataset("jhmdb", "quick")


def test_jhmdb_has_its_official_splits_and_a_part_for_development(data):
    touch_manifest(data, "jhmdb")
    whole = load_dataset("jhmdb", "quick").recordings
    folds = make_folds(whole, "official")
    assert [(len(f.train), len(f.test)) for f in folds] == [(660, 268), (658, 270), (663, 265)]
    part = load_dataset("jhmdb", "quick", development=True).recordings
    assert [r.name for r in part] == [whole[i].name for i in folds[0].train]
    for fold in make_folds(part, "official"):
        assert not {part[i].group for i in fold.train} & {part[i].group for i in fold.test}
    assert len(load_dataset("jhmdb", "smoke").recordings) < 25


def test_a_source_may_have_its_class_in_its_name():
    assert source_video("golf", "My_golf_swing_golf_f_cm_np1_fr_med_0") == "My_golf_swing"


def test_bachata_holds_out_each_outfit_and_has_no_sound(data):
    touch_manifest(data, "bachata")
    write_video(data / "silent.mp4", FRAMES, 30)
    add_sound(data / "silent.mp4", np.sin(np.arange(RATE)), data / "bachata/basic/basic.mp4")
    recordings = load_dataset("bachata", "quick").recordings
    assert [len(fold.test) for fold in make_folds(recordings, "leave-one-out")] == [27, 32, 32]
    assert len(sound_of(recordings[0].video.source)) > 0
    assert len(sound_of(recordings[0].video)) == 0
