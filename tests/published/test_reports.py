"""Open reports in Chromium, on a screen as narrow as a phone's, with no network."""

import shutil
from contextlib import contextmanager
from itertools import chain

import pytest
from playwright.sync_api import expect, sync_playwright

import motionbook as mb
from encoding import encode, swinging
from motionbook.datasets.registry import load_dataset

RUN = {"profile": "smoke", "jobs": 1}
ODD = '=a, "b" <img src=x onerror=alert(1)> é'


@pytest.fixture(scope="module")
def phone():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path)
        yield browser.new_context(offline=True, viewport={"width": 360, "height": 800})


@contextmanager
def opened(phone, file):
    """A report, which must fit the screen, raise no error and ask for no other file."""
    with phone.new_page() as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.goto(file.as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("[src]:not([src^='data:'])").count() == 0
    assert faults == []


def wait_until_it_plays(video):
    start = video.evaluate("v => v.currentTime")
    video.page.wait_for_function(
        "([v, start]) => v.videoWidth > 0 && v.currentTime != start",
        arg=[video.element_handle(), start],
    )


def save(page, label, target):
    page.get_by_label("Their label").fill(label)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save labels.csv").click()
    assert download.value.suggested_filename == "labels.csv"
    download.value.save_as(target)


def test_a_hit_plays_and_its_row_joins_a_training_set(phone, swings, tmp_path):
    folder = tmp_path / "archive"
    folder.mkdir()
    for number, clip in enumerate(sorted(swings.glob("*/*"))):  # three go down, and three across
        shutil.copy(clip, folder / f"{ODD} {number}.mov")
    expected = {}
    for number, label in ((0, ODD), (3, "across")):
        query = folder / f"{ODD} {number}.mov"
        hits = mb.search(query, folder, top=2, report=tmp_path / "r.html", **RUN)
        expected |= {f"{path.removeprefix(f'{folder}/')}@0-1.6": label for path in hits.path}
        with opened(phone, tmp_path / "r.html") as page:
            hit = page.locator("figure").nth(1)
            expect(hit.locator("figcaption")).to_contain_text(f"1. {ODD}")
            hit.locator(".moments button").first.click()
            wait_until_it_plays(hit.locator("video"))
            for box in page.get_by_label("Keep it").all()[1:]:
                box.check()
            if number:
                page.locator("[name=earlier]").set_input_files(folder / "labels.csv")
            save(page, label, folder / "labels.csv")
    assert {r.name: r.label for r in load_dataset(folder, "smoke").recordings} == expected
    model = mb.train(folder, "dancer", **RUN)
    assert model.predict(folder / f"{ODD} 0.mov").label == ODD


def test_a_click_on_a_segment_plays_it(phone, swings, tmp_path):
    frames = chain(swinging("down", 8, seconds=6), swinging("across", 8, seconds=6))
    clips = encode(tmp_path / "film.mp4", frames), tmp_path / "gone.mp4"
    model = mb.train(swings, "dt-sum", **RUN)
    mb.predict(model, clips, timeline=True, report=tmp_path / "r.html", jobs=1)
    with opened(phone, tmp_path / "r.html") as page:
        page.locator(".timeline").get_by_text("Συρτός").click()
        wait_until_it_plays(page.locator("figure", has_text="Συρτός").locator("video"))
        assert page.locator("video").first.evaluate("v => v.paused")
        expect(page.get_by_text("gone.mp4 got no answer")).to_be_visible()

    mb.predict(model, swings / "up down", report=tmp_path / "r.html", jobs=1)
    with opened(phone, tmp_path / "r.html") as page:
        expect(page.locator("figure", has_text="is up down. Scores")).to_have_count(3)
        page.locator(".moments button").last.click()
        wait_until_it_plays(page.locator("video").last)
