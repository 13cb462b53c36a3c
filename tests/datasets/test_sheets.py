"""The CSV files that we write, and the check on where they go."""

import codecs
import csv
import os
import sys

import pytest

from motionbook.errors import InputError
from motionbook.models.answers import check_answers_file
from motionbook.support.sheets import unguarded, write_csv

TEXTS = [
    "=1+1",
    "+a",
    "-a",
    "@a",
    "'=a",
    "'a",
    "Συρτός",
    "a;=1+1",
    'a;"=1',
    "a\t@b",
    "a\n-b",
    "a,=b",
]


def test_text_survives_and_is_no_formula_whatever_parts_the_cells(tmp_path):
    path = tmp_path / "a.csv"
    write_csv(path, ["score", "label"], [{"score": -1.5, "label": text} for text in TEXTS])
    assert path.read_bytes().startswith(codecs.BOM_UTF8 + b'score,label\r\n-1.5,"')
    for delimiter in ";\t,":
        with path.open(encoding="utf-8-sig", newline="") as file:
            _, *rows = csv.reader(file, delimiter=delimiter)
        cells = [cell for row in rows for cell in row if not cell.startswith("-1.5")]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert [unguarded(label) for _, label in rows] == TEXTS


@pytest.mark.skipif(sys.platform == "win32", reason="names there are always Unicode")
def test_a_name_that_is_not_utf8_is_escaped(tmp_path):
    write_csv(tmp_path / "a.csv", ["path"], [{"path": os.fsdecode(b"mu\xf1eira.mp4")}])
    assert r"mu\udcf1eira.mp4" in (tmp_path / "a.csv").read_text("utf-8-sig")


def test_our_own_table_may_be_replaced(tmp_path):
    write_csv(tmp_path / "a.csv", ["path", "label", "unknown"], [])
    check_answers_file(tmp_path / "a.csv", False, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_an_output_that_cannot_be_written_is_refused_first(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"a\.csv cannot be written"):
        check_answers_file(tmp_path / "file/new/a.csv", False, 1)
