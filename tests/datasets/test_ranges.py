import shutil

import cv2
import numpy as np
import pytest

from encoding import beep, encode, swinging
from laying_out import lay_out
from motionbook.benchmark.protocols import make_folds
from motionbook.datasets.folder import read_folder
from motionbook.errors import InputError
from motionbook.video.read import VideoFile, open_video


@pytest.fixture
def film(tmp_path, monkeypatch):
    """``film(rows, minutes)`` reads a sheet of ranges in a film said to be so long."""

    def read(rows, minutes=10, header="start;end;group;split"):
        monkeypatch.setattr(VideoFile, "seconds", 60 * minutes)
        lines = [f"path;label;{header}", *(f"film.mp4;x;{row}" for row in rows)]
        (lay_out(tmp_path, "film.mp4") / "labels.csv").write_text("\n".join(lines), "utf-8")
        return read_folder(tmp_path).recordings

    return read


def seconds(recordings):
    return [(recording.video.start, recording.video.end) for recording in recordings]


@pytest.mark.parametrize(
    "rows",
    [
        ["10;90", "90;105.5", "1510;1800"],
        ["10,00;90,00", "90,00;105,50", "1510,00;1800,00"],
        ["1.0E+01;90.00", "90.00;105.50", "1,510.00;1,800.00"],
        ["10;90", "90;105,5", "1.510,0;1\u00a0800"],
        ["1510 s;1800 s", "90.000;105.500", "10.000;90.000"],
        ["0:10;1:30", "1:30;1:45,5", "25:10;30:00"],
        ["0:00:10;0:01:30", "00:01:30,000;00:01:45,500", "0:25:10;0:30:00"],
        ["0:10;1:30", "1:30;01:45.5", "25:10:00;30:00:00"],  # m:ss, saved by Excel
        ["00:10:00;01:30:00", "01:30:00;00:01:45.50", "25:10:00;30:00:00"],  # and by Calc
        ["12:10:00 AM;1:30:00\u202fAM", "1:30:00 AM;01:45.5", "25:10:00;30:00:00"],
        ["12:00:10 AM;12:01:30 AM", "12:01:30 AM;0:01:45.5", "12:25:10 AM;12:30:00 AM"],
    ],
)
def test_times_read_the_same_however_they_were_saved(film, rows):
    recordings = film(rows, minutes=30)
    assert seconds(recordings) == [(10, 90), (90, 105.5), (1510, 1800)]
    assert [(r.name, r.group) for r in recordings[:2]] == [
        ("film.mp4@10-90", "film.mp4"),
        ("film.mp4@90-105.5", "film.mp4"),
    ]


@pytest.mark.parametrize("header", ["Start time;END_TIME", "begin (s);stop (m:ss)", "From;To"])
def test_the_columns_have_other_names(film, header):
    assert seconds(film(["1;2"], header=header)) == [(1, 2)]


@pytest.mark.parametrize(
    ("rows", "minutes", "expected"),
    [
        (["0:01:00;0:03:00"], 10, [(60, 180)]),
        (["59:00;1:05:00"], 120, [(3540, 3900)]),
        (["1:00:00;1:02:30"], 120, [(3600, 3750)]),
        ([";30", "9:00;"], 10, [(0, 30), (540, 600)]),
        (["1,234;12,5"], 120, [(1.234, 12.5)]),
        (["0;1:00"], 59.7 / 60, [(0, 60)]),
        (["5:00;", "0;", "1:00;2:00", "3:00;"], 10, [(0, 60), (60, 120), (180, 300), (300, 600)]),
        (["0;20", "10;30"], 10, [(0, 20), (10, 30)]),
    ],
)
def test_ranges_with_one_meaning(film, rows, minutes, expected):
    assert seconds(film(rows, minutes)) == expected


@pytest.mark.parametrize(
    ("rows", "minutes", "message"),
    [
        (["0;5", "20;10"], 10, "line 3: the range is reversed"),
        (["9:00;10:01"], 10, r"line 2: 601 s is beyond the end of film\.mp4, which lasts 600\.0"),
        (["11:00;"], 10, "line 2: 660 s is beyond the end"),
        (["1:75;2:00"], 10, "line 2: '1:75' is not a time"),
        (["-1;5"], 10, "line 2: '-1' is not a time"),
        (["1;12. Mai"], 10, r"line 2: '12\. Mai' is not a time"),
        (["12:00 AM;12:01 AM"], 10, "line 2: '12:00 AM' is not a time"),
        (["0.03125;0.0625"], 10, "line 2: .* fraction of a day"),
        (["00:10:00;01:30:00"], 120, "line 2: '00:10:00' is 600 s, but .* 10 s"),
        (["0:01:00;0:02:00", "0:09:00;0:11:00"], 10, "line 3: '0:11:00' is 660 s, but"),
        (["0;0:10:00"], 1, "line 2: '0:10:00' is 600 s, but"),
        (["02:03.5;04:00.5"], 120, r"line 2: '02:03\.5' is 123\.5 s, but .* 3723\.5 s"),
        (["0;1,200"], 120, r"line 2: '1,200' is 1\.2 s, but .* 1200 s"),
        (["0;20;a;train", "19;30;b;test"], 10, "line 3: .* line 2, which is on the other side"),
        (["0;20;;", "19;30;;val"], 10, "line 3: .* line 2, which is on the other side"),
        ([";;a;train", "19;30;b;test"], 10, "line 3: .* line 2, which is on the other side"),
        (["0;20;a", "19;30;b"], 10, "line 3: .* line 2, in another group"),
        (["0;20", "0:00;0:20"], 10, r"line 3: film\.mp4 is listed twice"),
        ([";30", ";60"], 10, "line 3: .* give each of them a start and an end"),
        (["0;20;;train", "20;30;;test"], 10, r"group 'film\.mp4' is on both sides"),
    ],
)
def test_a_faulty_or_ambiguous_range_is_refused(film, rows, minutes, message):
    with pytest.raises(InputError, match=message):
        film(rows, minutes)


def test_ranges_in_groups_of_their_own_may_be_on_two_sides(film):
    recordings = film(["0;20;a;train", "20;30;b;test"])
    assert [(r.group, r.split) for r in recordings] == [("a", "train"), ("b", "test")]


def test_a_damaged_film_is_a_bad_recording_and_not_a_bad_sheet(tmp_path):
    (lay_out(tmp_path, "film.mp4") / "labels.csv").write_text(
        "path,label,start,end\nfilm.mp4,x,1,2"
    )
    [recording] = read_folder(tmp_path).recordings
    with pytest.raises(InputError, match="empty"):
        list(recording.video)


def test_one_film_of_two_dances_trains_and_says_why_it_cannot_be_scored(tmp_path, motionbook):
    parts = [list(swinging(kind, seed))[:25] for seed, kind in enumerate(["across", "down"] * 2)]
    folder = tmp_path / "films"
    encode(folder / "film.mp4", np.concatenate(parts))
    rows = [f"film.mp4,{label},{k},{k + 1}\n" for k, label in enumerate(["across", "down"] * 2)]
    (folder / "labels.csv").write_text("path,label,start,end\n" + "".join(rows))
    recordings = read_folder(folder).recordings
    whole = list(open_video(folder / "film.mp4"))
    assert np.array_equal(list(recordings[2].video), whole[50:75])
    with pytest.raises(InputError, match=r"all in group 'film\.mp4'.*labels\.csv"):
        make_folds(recordings, "three-fold")
    status, out, message = motionbook("train", folder, "--method", "dt-sum", "-o", tmp_path / "m")
    assert status == 0, message
    assert "across, down" in out


COUNTING = [np.full((16, 16, 3), 4 * k, np.uint8) for k in range(50)]


def counted(recording):
    return [round(frame.mean() / 4) for frame in recording.video]


def with_rows(folder, *rows, **conditions):
    (folder / "labels.csv").write_text("\n".join(rows))
    return read_folder(folder, **conditions).recordings


@pytest.mark.parametrize("name", ["film.mp4", "film.mkv"])
def test_ranges_are_on_the_players_clock(tmp_path, name):
    encode(tmp_path / name, COUNTING, times=2 + np.arange(50) / 25, sound=beep(1))
    first, last = with_rows(tmp_path, "path,label,start,end", f"{name},a,0,2.2", f"{name},b,3,4")
    assert (counted(first), counted(last)) == (list(range(5)), list(range(25, 50)))
    assert last.name == f"{name}@3-4"
    with pytest.raises(InputError, match="ends before the picture starts"):
        with_rows(tmp_path, "path,label,start,end", f"{name},a,0,1")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            ["a.mp4,x,0,1,1,train", "b.mp4,x,0,1.04,2,test"],
            r"b\.mp4 is a copy of a\.mp4.*the split",
        ),
        (["a.mp4,x,,,1,", "b.mp4,x,0,1,2,"], "is a copy of .* in another group"),
        (["a.mp4,x,0,1,,train", "b.mp4,x,1,2,,test"], r"group 'a\.mp4' is on both sides"),
    ],
)
def test_two_copies_of_a_film_are_one_film(tmp_path, rows, message):
    shutil.copy(encode(tmp_path / "a.mp4", COUNTING), tmp_path / "b.mp4")
    with pytest.raises(InputError, match=message):
        with_rows(tmp_path, "path,label,start,end,group,split", *rows)


@pytest.mark.parametrize(
    ("heading", "cell", "conditions"),
    [
        ("fps", "30", {}),
        ("Frame rate", "30000/1000", {}),
        ("fps", "25", {"fps": 30}),
        ("Bildrate", '"30,0"', {"fps": "bildrate"}),
    ],
)
def test_a_folder_of_frames_has_the_rate_that_is_given(tmp_path, heading, cell, conditions):
    (tmp_path / "film").mkdir()
    for k, frame in enumerate(COUNTING):
        cv2.imwrite(str(tmp_path / f"film/{k}.png"), frame)
    header = f"path,label,start,end,{heading}"
    [recording] = with_rows(tmp_path, header, f"film,x,1,1.5,{cell}", **conditions)
    assert counted(recording) == list(range(30, 45))
    with pytest.raises(InputError, match="line 3: give film one fps"):
        with_rows(tmp_path, "path,label,start,end,fps", "film,x,0,1,25", "film,x,1,1.5,30")
