"""Tables in the layouts of ELAN and BORIS. Each has a hop from 1.2 s to 9 s, and then a turn."""

import pytest

from laying_out import lay_out
from motionbook.datasets.folder import read_folder
from motionbook.errors import InputError

MEDIA = '"#file:///C:/My%20films/feast.mp4 -- offset: 0, duration: 00:01:00.000 / 60.000 / 60000"\n'
ELAN = (
    "Dance\t\t00:00:01.200\t1.2\t00:00:09.000\t9.0\t00:00:07.800\t7.8\thop\n"
    "Dance\t\t00:00:10.000\t10.0\t00:00:20.500\t20.5\t00:00:10.500\t10.5\tturn\n"
)
TIERS = (
    '"Begin Time - ss.msec","End Time - ss.msec","Duration - ss.msec","Dance"\n'
    '1.200,9.000,7.800,"hop"\n10.000,20.500,10.500,"turn"\n'
)
OBSERVATION = "o1,2026-01-02 10:00:00,,60.0,Media file(s),player #1:D:/films/feast.mp4,0,60.000,25"
BOOKKEEPING = (
    "Observation id,Observation date,Description,Observation duration,Observation type,Source,"
    "Time offset (s),Media duration (s),FPS,Subject,Behavior,Behavioral category,Behavior type,"
)
AGGREGATED = (
    f"{BOOKKEEPING}Start (s),Stop (s),Duration (s),Media file name,Image index start,Comment\n"
    f"{OBSERVATION},No focal subject,hop,,STATE,1.200,9.000,7.800,D:/films/feast.mp4,30,\n"
    f"{OBSERVATION},No focal subject,clap,,POINT,4.000,4.000,NA,D:/films/feast.mp4,100,\n"
    f"{OBSERVATION},No focal subject,turn,,STATE,10.000,20.500,10.500,D:/films/feast.mp4,250,\n"
)
EVENTS = [("hop", "START", 1.2), ("hop", "STOP", 9), ("turn", "START", 10), ("turn", "STOP", 20.5)]
TABULAR = f"{BOOKKEEPING}Time,Media file name,Image index,Comment\n" + "".join(
    f"{OBSERVATION},A,{name},,{edge},{time:.3f},D:\\films\\feast.mp4,0,\n"
    for name, edge, time in EVENTS
)
OLDER = (
    "Observation id,o1\n\nMedia file(s)\n\nPlayer #1,/films/feast.mp4\n\nTime offset (s),2.0\n\n"
    "Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status\n"
) + "".join(f"{t + 2:.3f},/films/feast.mp4,60.0,25.0,,{name},,,{e}\n" for name, e, t in EVENTS)
EXPECTED = [("films/feast.mp4@1.2-9", "hop"), ("films/feast.mp4@10-20.5", "turn")]


def read(folder, files, **conditions):
    lay_out(folder, "films/feast.mp4", "films/lesson.mp4")
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return read_folder(folder, **conditions).recordings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("feast.txt", ELAN),
        ("labels.csv", MEDIA + ELAN),
        ("feast.txt", "Dance\t07\t1200\t9000\thop\nDance\t07\t10000\t20500\tturn\n"),
        ("all.txt", ELAN.replace("\n", "\tfeast.eaf\t/home/films/feast.eaf\n")),
        ("feast.csv", TIERS),
        ("feast.csv", "End Time - msec,Begin Time - msec,A,Notes\n9000,1200,hop\n20500,10000,turn"),
        ("labels.csv", MEDIA + "\n" + TIERS.replace(",", "\t")),
        (
            "feast.txt",
            "Anfangszeit - msec\tEndzeit - msec\tTanz\n1200\t9000\thop\n10000\t20500\tturn",
        ),
        ("labels.csv", AGGREGATED),
        ("events.tsv", AGGREGATED.replace(",", "\t")),
        ("o1.csv", TABULAR),
        ("labels.csv", OLDER),
    ],
    ids=lambda value: value[:12],
)
def test_an_export_is_read_as_it_is(tmp_path, name, text):
    assert [(r.name, r.label) for r in read(tmp_path, {name: text})] == EXPECTED


def test_elans_times_beside_our_own_columns(tmp_path):
    text = "path,label,Begin Time - ss.msec,End Time - ss.msec\nfilms/feast.mp4,hop,1,2"
    media = MEDIA.replace("feast", "lesson")
    assert [r.name for r in read(tmp_path, {"labels.csv": media + text})] == ["films/feast.mp4@1-2"]


def test_one_tier_has_the_classes_and_another_the_groups(tmp_path):
    dancer = "Who\t\t00:00:00.000\t0.0\t00:00:30.000\t30.0\t00:00:30.000\t30.0\tD1\n"
    files = {"feast.txt": ELAN + dancer, "lesson.txt": ELAN + dancer.replace("D1", "D2")}
    with pytest.raises(InputError, match=r"tiers 'Dance', 'Who'.*--condition label=Dance"):
        read(tmp_path, files)
    found = [(r.label, r.group) for r in read(tmp_path, files, label="Dance", group="Who")]
    assert found == [("hop", "D1"), ("turn", "D1"), ("hop", "D2"), ("turn", "D2")]


def test_a_subject_in_several_films_must_be_settled(tmp_path):
    lay_out(tmp_path, "films/fair.mp4")
    files = {f"{film}.csv": TABULAR.replace("feast", film) for film in ("fair", "feast", "lesson")}
    files["lesson.csv"] = files["lesson.csv"].replace(",A,", ",B,")
    with pytest.raises(InputError, match="--condition group=Subject"):
        read(tmp_path, files)
    assert [r.group for r in read(tmp_path, files, group="Subject")] == list("AAAABB")
    assert [r.label for r in read(tmp_path, files, label="Subject")] == list("AAAABB")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ELAN, "does not say which film it is of; name it after the film"),
        (MEDIA.replace("offset: 0", "offset: 500") + ELAN, "line 1: the film has an offset"),
        (TABULAR.replace("STOP,20.500", "POINT,20.500"), "line 4: the event is not paired"),
        (TABULAR.replace("#1:", "#1:D:/films/lesson.mp4|"), "runs over several films"),
        (AGGREGATED.replace("feast", "gone"), "no recording 'D:/films/gone.mp4'"),
    ],
    ids=["no film", "offset", "unpaired", "playlist", "absent film"],
)
def test_an_export_that_cannot_be_placed_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, {"labels.csv": text})


def test_class_folders_stand_over_an_export_beside_them(tmp_path):
    recordings = read(lay_out(tmp_path, "other/1.mp4"), {"feast.txt": ELAN})
    assert [r.label for r in recordings] == ["films", "films", "other"]


def test_boxes_beside_a_film_are_no_annotations(tmp_path):
    assert [r.label for r in read(tmp_path, {"feast.txt": "person,10,20,50,60"})] == ["films"] * 2


def test_an_export_of_an_absent_film_is_not_given_to_the_only_one(tmp_path):
    (lay_out(tmp_path, "feast.mp4") / "fair.txt").write_text(ELAN)
    with pytest.raises(InputError, match=r"fair\.txt does not say which film"):
        read_folder(tmp_path)
