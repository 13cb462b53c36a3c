"""Open the book that `make book` left in ``_build/html``, in Chromium, with no network."""

import re
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import sync_playwright

from motionbook.storage import PROJECT, cache_dir, data_dir

HTML = PROJECT / "_build" / "html"
TOC = (PROJECT / "_toc.yml").read_text("utf-8")
PAGES = re.findall(r"(?:file|root): (\S+)", TOC)

FAULTS = """async () => {
    await window.MathJax?.startup?.promise;
    const all = (selector) => [...document.querySelectorAll(`article.bd-article ${selector}`)];
    const settled = (video) => new Promise((done) => {
        video.onloadeddata = video.onerror = done;
        if (video.readyState >= 2 || video.error) done();
    });
    await Promise.all(all("video").map(settled));
    const equation = (e) => e.querySelector("mjx-container");
    const faults = {
        "broken image": all("img").filter((e) => !e.naturalWidth),
        "no alt text": all("img").filter((e) => !e.alt || /\\.(png|jpe?g)$/.test(e.alt)),
        "no caption": all(".cell_output img").filter((e) => !e.closest("figure")),
        "broken clip": all("video").filter((e) => e.error || !e.videoWidth || !e.ariaLabel),
        "raw equation": all(".math").filter((e) => !equation(e)),
        "bad equation": all(":is(mjx-merror, [data-mjx-error])"),
        "no such code": all("code.xref").filter((e) => !e.closest("a, dl.py")),
        "warning": all(":is(.stderr, .traceback, .problematic)"),
    };
    const report = Object.entries(faults).flatMap(([fault, found]) =>
        found.map((e) => `${fault}: ${e.outerHTML.slice(0, 120)}`));
    const root = document.documentElement;
    return root.scrollWidth > root.clientWidth ? [...report, "wider than a phone"] : report;
}"""


@pytest.fixture(scope="module")
def browser():
    assert HTML.is_dir(), "run `make book` first"
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path).new_context(
            offline=True, viewport={"width": 390, "height": 800}
        )


def test_every_chapter_is_in_the_table_of_contents():
    notebooks = PROJECT.glob("notebooks/[!.]*/*.ipynb")
    assert {path.relative_to(PROJECT).with_suffix("").as_posix() for path in notebooks} <= set(
        PAGES
    )


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(browser, name):
    file = HTML / f"{name}.html"
    with browser.new_page() as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url[:200]))
        page.goto(file.as_uri())
        assert page.evaluate(FAULTS) == []
        links = page.eval_on_selector_all("a[href]", "found => found.map((a) => a.href)")
    assert [url for url in requested if url.startswith("http")] == []
    for link in {urlsplit(link) for link in links if str(link).startswith("file:")}:
        target = Path(url2pathname(link.path))
        assert target.is_file(), link
        if link.fragment:
            assert f'id="{unquote(link.fragment)}"' in target.read_text("utf-8"), link

    text = file.read_text("utf-8")
    words = re.sub(r"base64,[\w+/=]+", "", text)
    for trace in (PROJECT, cache_dir(), data_dir(), sys.prefix, "/tmp/", "it/s]", "%|"):
        assert str(trace) not in words
    images = re.findall(r'src="[./]*(_images/[^"]+)"', text)
    assert len(text.encode()) + sum((HTML / image).stat().st_size for image in images) < 5e6
