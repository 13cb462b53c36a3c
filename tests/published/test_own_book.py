"""Build a user's book, killing it once on the way, and open it in Chromium with no network."""

import csv
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import motionbook as mb
from encoding import encode, swinging
from motionbook.support.storage import PROJECT, cache_dir

FAULTS = Path(__file__).with_name("faults.js").read_text("utf-8")
COMMAND = [sys.executable, "-m", "motionbook"]
BUILD = [*COMMAND, "build", "--grid", "my study.toml", "--out", "out", "--jobs", "1"]
LABELS = {"down": "<b>R&B *x*", "across": "$x$ {{y}} Συρτός"}
IDEA = """
import numpy as np, motionbook as mb
from sklearn.neighbors import KNeighborsClassifier

def sway(frames, step=1):
    if step == 9:
        open("/no/such/folder/weights.npy")
    change = np.abs(frames[step:].astype(float) - frames[:-step]).mean(axis=0)
    return [change.mean(axis=0).std(), change.mean(axis=1).std()]

mine = mb.method(sway, KNeighborsClassifier(1))
"""
GRID = """
[[run]]
dataset = '{films}'
method = "idea.py:mine"
settings.step = [1, 3, 9]

[[run]]
dataset = '{films}'
method = "streaklines"
notebook = "dance/streaklines"
"""
PAGES = [
    "index",
    "data",
    "leaderboard",
    "sweeps",
    "provenance",
    *(f"runs/{n}" for n in range(1, 6)),
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A study whose recordings lie elsewhere, with `private` and `public` copies of its book."""
    root = tmp_path_factory.mktemp("secret place")
    home, films, rows = root / "study", root / "archive" / "my films", [("path", "label", "group")]
    for folder in (home, films):
        folder.mkdir(parents=True)
    for take in range(7):
        for way, label in LABELS.items():
            name = f"{way}_{take}.mp4"
            encode(films / name, swinging(way if take else "down", take + 9 * (way == "down")))
            rows.append((name, label, f"<u>day {take}"))
    with (films / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    (home / "idea.py").write_text(IDEA)
    (home / "my study.toml").write_text(GRID.format(films=films), "utf-8")
    with subprocess.Popen(BUILD, cwd=home) as victim:
        while not any(home.glob("out/results/.done/[!.]*")) and victim.poll() is None:
            time.sleep(0.01)
        victim.kill()
    for name, options in {"private": [], "public": ["--publish"]}.items():
        if name == "public":  # a file that cannot be read, for the remarks
            (films / "empty.mp4").touch()
            with (films / "labels.csv").open("a", encoding="utf-8", newline="") as file:
                csv.writer(file).writerow(("empty.mp4", *rows[1][1:]))
        done = subprocess.run([*BUILD, *options], cwd=home, capture_output=True, text=True)
        assert (done.returncode, done.stderr.count(" failed: ")) == (1, 1), done.stderr
        shutil.copytree(home / "out/html", home / name)
    return home


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path)


def read(browser, file, width=1280):
    """A page's faults and errors, and its text when all is unfolded."""
    with browser.new_page(offline=True, viewport={"width": width, "height": 800}) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("requestfailed", lambda request: errors.append(request.url))
        page.goto(file.as_uri())
        faults = page.evaluate(FAULTS)
        faults += page.locator("article :is(b, u, mjx-container)").all_inner_texts() * (
            file.stem != "4"
        )
        return errors + faults, page.inner_text("article.bd-article")


def test_it_resumed_and_its_results_are_a_table(home):
    assert "3 to run; 1 already done" in (home / "out/motionbook.log").read_text("utf-8")
    assert sorted(mb.results(home / "out").step.dropna()) == [1, 3]


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_has_its_command(home, browser, name, width):
    faults, text = read(browser, home / "private" / f"{name}.html", width)
    if name == "runs/3":  # the one that failed shows its traceback
        faults = [fault for fault in faults if not fault.startswith("warning")]
    assert faults == []
    assert re.search("motionbook (build|run|evaluate) ", text)


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("index", ["Of 5 runs", "Failed", "FileNotFoundError"]),
        ("data", [*LABELS.values(), "<u>day 6", "empty.mp4", "the file is empty"]),
        ("leaderboard", ["step=3", "a control", "Paired tests", "CPU", "FileNotFoundError"]),
        ("sweeps", ["step, on my films"]),
        ("provenance", ["settings.step = [1, 3, 9]", "numpy", "hardware", "seed 0"]),
        ("runs/1", ["across_0.mp4", *LABELS.values()]),
    ],
)
def test_a_published_page_says_what_it_should_as_text(home, browser, name, texts):
    faults, text = read(browser, home / "public" / f"{name}.html")
    assert faults == [] and [each for each in texts if each not in text] == []


def test_one_click_shows_a_command_that_gives_the_same_rate(home, browser):
    with browser.new_page(offline=True) as page:
        page.goto((home / "private/leaderboard.html").as_uri())
        row = page.locator("tr", has=page.locator("a", has_text="step=3"))
        right = re.search(r"\((\d+)/", row.inner_text())[1]
        command = page.locator(".commands code", has_text="step=3")
        assert not command.is_visible()
        page.locator(".commands summary").first.click()
        words = shlex.split(command.inner_text())
        row.locator("a").click()
        assert "step=3" in page.inner_text("article.bd-article h1")
    [made] = mb.results(home / "out").query("step == 3").itertuples()
    assert words == shlex.split(made.command) and int(right) == made.correct


def test_a_published_book_has_no_frame_and_no_path(home):
    def text_of(book):
        files = [path for path in (home / book).rglob("*") if "_static" not in path.parts]
        return "".join(path.read_text("utf-8", "replace") for path in files if path.is_file())

    private, public = text_of("private"), text_of("public")
    for trace in ("secret", "archive", "/no/such", "image/jpeg", "<video"):
        assert trace in private and trace not in public, trace
    assert not any(str(folder) in public for folder in (PROJECT, cache_dir(), sys.prefix))
    assert (
        "<img"
        not in re.search(
            "<article.*</article>", (home / "public/runs/4.html").read_text("utf-8"), re.S
        )[0]
    )
