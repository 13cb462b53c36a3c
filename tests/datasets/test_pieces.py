"""Clips that were cut from one source."""

import pytest

from laying_out import lay_out, summary
from motionbook.errors import InputError


def groups(folder):
    return [row[2] for row in summary(folder)]


@pytest.mark.parametrize(
    "form",
    [
        "v_Hop_g0{source}_c0{k}.avi",
        "Γάμος {source}-00.0{k}.01.697-00.0{k}.23.298-seg{k}.mp4",
        "feast{source}-00.0{k}.01.000-00.0{k}.09.000 (1).MOV",
        "IMG_000{source}-Scene-00{k}.mp4",
        "-3B32lod_o{source}_0000{k}9_000{k}09.mp4",
        "feast{source}_{k}0-{k}9.mp4",
        "feast{source}_{k}.5s-{k}9.25s.mp4",
        "feast{source} [0{k}m10s-0{k}m40s].mp4",
        "feast{source}-Scene-00{k}/1.png",
    ],
)
def test_pieces_share_a_group_across_classes(tmp_path, caplog, form):
    names = [f"{c}/{form.format(source=s, k=k)}" for c, k in zip("ab", (1, 2)) for s in (1, 2)]
    lay_out(tmp_path, *names, *(name.replace("1.png", "2.png") for name in names))
    first, second, third, fourth = groups(tmp_path)
    assert first == third != second == fourth
    assert "4 recordings are pieces of 2 source(s)" in caplog.text


@pytest.mark.parametrize(
    "names",
    [
        ["take1.mp4", "take2.mp4", "take 3.mp4", "clip_01.mp4", "clip_02.mp4"],
        ["scene1.mp4", "scene2.mp4"],
        ["walk_1_1.mp4", "walk_1_4.mp4", "walk_2_5.mp4"],
        ["walk_01_03.mp4", "walk_01_04.mp4"],
        ["hop_2024-01-05.mp4", "hop_2024-02-17.mp4"],
        ["VID_20240501_120000.mp4", "VID_20240501_130000.mp4", "VID_240501_120000.mp4"],
        ["Video 2024-05-01 at 12.30.15.mp4", "Video 2024-05-01 at 12.31.40.mp4"],
        ["2024-05-01 12-30-15.mkv", "2024-05-01 12-31-40.mkv", "2024-06-02_12-31-40.mkv"],
        ["hop_24-05-01_12-30-15.mp4", "hop_24-06-02_12-31-40.mp4"],
    ],
)
def test_takes_and_dates_stay_apart(tmp_path, caplog, names):
    lay_out(tmp_path, *(f"a/{name}" for name in names))
    assert (len(set(groups(tmp_path))), caplog.text) == (len(names), "")


def test_the_uncut_film_is_with_its_pieces(tmp_path):
    assert groups(lay_out(tmp_path, "a/feast.mov", "b/feast-Scene-002.mp4")) == ["feast"] * 2


def test_films_of_one_name_in_two_folders_are_two_sources(tmp_path):
    lay_out(tmp_path, *(f"{c}/video-Scene-00{k}.mp4" for c in "ab" for k in (1, 2)))
    assert groups(tmp_path) == ["a/video"] * 2 + ["b/video"] * 2


def test_pieces_on_both_sides_of_a_split_are_refused(tmp_path):
    lay_out(tmp_path, "train/a/v_Hop_g01_c01.avi", "test/a/v_Hop_g01_c02.avi")
    with pytest.raises(InputError, match="'v_hop_g01' is on both sides"):
        summary(tmp_path)


def test_a_group_column_overrules_the_names(tmp_path, caplog):
    names = ["a/v_Hop_g01_c01.avi", "a/v_Hop_g01_c02.avi"]
    sheet = lay_out(tmp_path, *names) / "labels.csv"
    sheet.write_text(f"path,group\n{names[0]},x\n{names[1]},y")
    assert (groups(tmp_path), caplog.text) == (["x", "y"], "")
    sheet.write_text("\n".join(["path", *names]))
    assert groups(tmp_path) == ["v_hop_g01"] * 2
