import pytest

from motionbook.benchmark.canaries import REVISIONS
from motionbook.benchmark.measurements import STUDIES, Measurement, study_of
from motionbook.errors import InputError
from motionbook.runner.grid import THIN, read_grid

CLEAN = """[[run]]
dataset = "circle-dances"
method = ["dt-sum", "streaklines"]
profile = "quick"
settings.words = [30, 500]
"""


def jobs_of(tmp_path, text, **forced):
    (tmp_path / "grid.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_grid(str(tmp_path / "grid.toml"), **forced)


@pytest.mark.parametrize(
    "text", [CLEAN, "\ufeff" + CLEAN.replace("\n", "  \r\n\r\n"), CLEAN.replace("[[run]]", "[run]")]
)
def test_lists_multiply_and_a_default_is_no_change(tmp_path, text):
    assert [job.name for job in jobs_of(tmp_path, text)] == [
        f"circle-dances_{method}_three-fold_quick_seed0{change}"
        for method in ("dt-sum", "streaklines")
        for change in ("_words=30", "")
    ]


def test_a_given_profile_and_seed_replace_the_grids(tmp_path):
    jobs = jobs_of(tmp_path, CLEAN + "seed = [0, 1]", profile="smoke", seed=7)
    assert [(job.config.profile, job.config.seed) for job in jobs] == [("smoke", 7)] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "sead = 1", r"number 1: there is no key 'sead'"),
        (CLEAN + 'seed = "1"', "seed must be a whole number"),
        (CLEAN + "seed = []", "a list is empty"),
        (CLEAN + 'protocol = "mixed"', "has no protocol 'mixed'"),
        (CLEAN + 'notebook = "dance/streaklines"\nshuffle = true', "does not shuffle"),
        (CLEAN.replace("words", "wurds"), "no setting 'wurds'"),
        (CLEAN.replace("30", '"30"'), "words must be a whole number"),
        (CLEAN + "conditions.hats = 1", "no condition 'hats'"),
        (CLEAN.replace("dt-sum", "dt"), "no method is called 'dt'"),
        (CLEAN.replace("dataset", "# dataset"), "dataset is missing"),
        (CLEAN.replace('"quick"', "“quick”"), "line 4"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        ("", "no .* entry"),
    ],
)
def test_a_faulty_grid_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        jobs_of(tmp_path, text)


def test_the_full_grid_holds_the_books_and_prefers_its_chapters():
    book, full = (
        {job.name: job.notebook for job in read_grid(g, "quick")} for g in ("book", "full")
    )
    assert book.keys() < full.keys()
    assert all(notebook in (THIN, full[name]) for name, notebook in book.items())
    assert full["weizmann4_dt-concat_leave-one-out_quick_seed0"].stem == "bag-of-words"
    assert set(book.values()) > {THIN}


@pytest.mark.parametrize("notebook", sorted(STUDIES.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_study_is_its_notebook_and_says_what_it_rests_on(tmp_path, notebook):
    [job] = jobs_of(tmp_path, f'[[measure]]\nname = "{notebook.stem}"\nseed = 3')
    assert (job.notebook, job.parameters) == (notebook, {"profile": "smoke", "seed": 3})
    study = study_of(notebook.stem)
    named = {*(f"set {name}" for name in job.datasets), *(f"method {m}" for m in study.methods)}
    assert job.datasets and named <= study.fingerprint("quick").keys()


def test_no_recorded_measurement_is_stale():
    assert [each.name for each in Measurement.recorded() if each.stale] == []


def test_a_measurement_turns_stale_with_its_own_method_alone(monkeypatch):
    monkeypatch.setitem(REVISIONS, "method rhythm-audio", 99)
    stale = {each.study for each in Measurement.recorded() if each.stale}
    assert "rhythm-short-clips" in stale and "compass" not in stale


def test_a_book_is_not_written_among_its_recordings(swings, motionbook, tmp_path):
    grid = tmp_path / "study.toml"
    grid.write_text(f"[[run]]\ndataset = '{swings}'\nmethod = 'rhythm'\n", "utf-8")
    status, _, message = motionbook("build", "--grid", grid, "--out", swings / "book")
    assert status == 1 and "would be read as recordings; move it out" in message
    assert not (swings / "book").exists()
