"""Open the book that `make book` left in ``_build/html``, in Chromium, with no network."""

import json
import re
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
from playwright.sync_api import sync_playwright

from leaks import secrets_in
from motionbook.datasets.registry import DATASETS
from motionbook.runner.quizzes import read_quiz
from motionbook.support.storage import PROJECT, cache_dir, data_dir

HTML = PROJECT / "_build" / "html"
TOC = (PROJECT / "_toc.yml").read_text("utf-8")
PAGES = re.findall(r"(?:file|root): (\S+)", TOC)
PAGES += [f"notebooks/studies/{p.stem}" for p in sorted(PROJECT.glob("notebooks/studies/*.ipynb"))]

FAULTS = Path(__file__).with_name("faults.js").read_text("utf-8")
SLIDERS = [
    name
    for name in PAGES
    if HTML.is_dir() and 'class="slider"' in (HTML / f"{name}.html").read_text("utf-8")
]
BAG_OF_WORDS = "notebooks/dance/bag-of-words"
CREDITS = "notebooks/reference/credits"


@pytest.fixture(scope="module")
def browser():
    assert HTML.is_dir(), "run `make book` first"
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path).new_context(
            offline=True, viewport={"width": 360, "height": 800}
        )


@contextmanager
def opened(browser, name, query=""):
    """A page of the book, which must log no error and ask nothing of the network."""
    with browser.new_page() as page:
        errors, requested = [], []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("request", lambda request: requested.append(request.url[:200]))
        page.goto((HTML / f"{name}.html").as_uri() + query)
        yield page
    # Chromium does not let the search read its excerpts from file: addresses.
    errors = [error for error in errors if not (query and re.search("fetch|ERR_FAILED", error))]
    assert not errors, errors
    assert [url for url in requested if url.startswith("http")] == []


def test_every_chapter_is_in_the_table_of_contents():
    notebooks = PROJECT.glob("notebooks/[!.]*/*.ipynb")
    assert {path.relative_to(PROJECT).with_suffix("").as_posix() for path in notebooks} <= set(
        PAGES
    )


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(browser, name):
    file = HTML / f"{name}.html"
    with opened(browser, name) as page:
        assert page.evaluate(FAULTS) == []
        links = page.eval_on_selector_all("a[href]", "found => found.map((a) => a.href)")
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


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("mjx-math { font-size: 900% !important }", "cut equation"),
        (".cell_output pre { text-wrap: nowrap !important; zoom: 3 }", "cut output"),
        (".results td { min-width: 400px }", "score far from its name"),
        ("html[data-theme=dark] figcaption * { color: #444 !important }", "faint caption, dark"),
        ("html[data-theme=light] figcaption * { color: #999 !important }", "faint caption, light"),
        (
            "article h1 { min-width: 900px } * { overflow: visible !important }",
            "wider than a phone",
        ),
    ],
)
def test_a_fault_would_be_found(browser, damage, fault):
    with opened(browser, BAG_OF_WORDS) as page:
        page.add_style_tag(content=damage)
        assert any(found.startswith(fault) for found in page.evaluate(FAULTS))


def test_an_error_would_be_found(browser):
    with pytest.raises(AssertionError, match="oops"), opened(browser, "book/glossary") as page:
        page.evaluate("console.error('oops')")


def test_six_chapters_have_sliders():
    assert len(SLIDERS) >= 6


@pytest.mark.parametrize("name", SLIDERS)
def test_a_slider_changes_its_picture(browser, name):
    with opened(browser, name) as page:
        page.evaluate(FAULTS)  # which unfolds everything
        for figure in page.locator("figure.slider").all():
            seen = []
            for key in ("Home", "End"):
                figure.locator("input").press(key)
                [picture] = figure.locator("img:visible").all()
                seen.append((picture.get_attribute("src"), figure.locator("output").inner_text()))
            assert all(first != last for first, last in zip(*seen))


def test_a_tap_opens_a_figure_and_a_solution(browser):
    with opened(browser, BAG_OF_WORDS) as page:
        picture = page.locator(".cell_output img:visible").first
        picture.click()
        enlarged = page.locator("dialog img")
        assert enlarged.bounding_box()["width"] > 1.5 * picture.bounding_box()["width"]
        page.get_by_role("button", name="Close").click()
        enlarged.wait_for(state="detached")

        solution = page.locator(".solution").first
        assert "toggle-hidden" in solution.get_attribute("class")
        solution.locator(".admonition-title").first.click(position={"x": 90, "y": 15})
        assert "toggle-hidden" not in solution.get_attribute("class")


def test_a_question_is_answered_from_the_keyboard_or_by_a_tap(browser):
    with opened(browser, BAG_OF_WORDS) as page:
        question = page.locator("#check-yourself .quiz").first
        choices, reasons = question.locator("summary"), question.locator("details p:visible")
        assert reasons.count() == 0
        assert min(choice.bounding_box()["height"] for choice in choices.all()) >= 44
        choices.first.focus()
        verdicts = []
        for _ in choices.all():
            page.keyboard.press("Enter")
            verdicts.append(reasons.inner_text().split()[0])  # and one reason at a time
            page.keyboard.press("Tab")
        assert sorted(verdicts) == ["No."] * (len(verdicts) - 1) + ["Right."]
        question.locator(".right summary").click()
        assert reasons.count() == (verdicts[-1] != "Right.")


def test_every_quiz_is_on_its_page():
    quizzes = list(PROJECT.glob("book/quizzes/*/*.toml"))
    assert quizzes
    for quiz in quizzes:
        text = (HTML / "notebooks" / quiz.parent.name / f"{quiz.stem}.html").read_text("utf-8")
        assert text.count('class="quiz"') == len(read_quiz(quiz))


@pytest.mark.parametrize("width", [360, 1280])
def test_the_sidebar_shows_the_page_that_is_open(browser, width):
    """Also after a page that left it scrolled to another place."""
    with opened(browser, PAGES[0]) as page:
        page.set_viewport_size({"width": width, "height": 700})
        for name in (PAGES[1], "book/glossary", PAGES[2]):
            page.goto((HTML / f"{name}.html").as_uri())
            page.wait_for_function(
                """() => {
                    const link = document.querySelector(".bd-sidebar a.current");
                    const box = link.getBoundingClientRect();
                    return box.height && box.top >= 0 && box.bottom <= innerHeight;
                }""",
                timeout=10_000,
            )


def test_an_assignment_says_how_to_start_and_its_download_keeps_its_links(browser):
    with opened(browser, "notebooks/assignments/1-flow") as page:
        how = page.locator(".admonition", has_text="How to start")
        assert "--only 1-flow" in how.inner_text()
        link = how.locator("a[download]").evaluate("(a) => a.href")
    file = Path(url2pathname(urlsplit(link).path))
    title, install, *_ = nbformat.read(file, as_version=4).cells
    assert "foundations/optical-flow" in title.source
    assert "%pip install" in install.source


def test_each_credit_has_an_anchor_and_repositories_are_linked():
    text = (HTML / f"{CREDITS}.html").read_text("utf-8")
    assert [name for name in DATASETS if f'id="credit-{name}"' not in text] == []
    assert 'href="https://github.com/erickrex/bachata-buddy"' in text


def test_source_code_is_shown_in_whole_lines(browser):
    with opened(browser, "_modules/motionbook/flow") as page:
        assert page.locator("article pre").evaluate("(e) => e.scrollWidth <= e.clientWidth")


@pytest.mark.parametrize(
    ("words", "chapter"),
    [
        ("chi-squared", BAG_OF_WORDS),
        ("optical flow", "notebooks/foundations/optical-flow"),
        ("k-means", f"{BAG_OF_WORDS}.html#"),
        ("p-value", "notebooks/foundations/honest-evaluation.html#"),
        ("Lucas-Kanade", "notebooks/foundations/optical-flow.html#"),
        ("licence", CREDITS),
        ("License", CREDITS),
        ("Schüldt", CREDITS),
        ("schuldt", CREDITS),
    ],
)
def test_the_search_puts_the_page_that_teaches_first(browser, words, chapter):
    with opened(browser, "search", f"?q={words}") as page:
        page.get_by_text("Search finished").wait_for()
        found = page.eval_on_selector_all("ul.search a", "found => found.map((a) => a.href)")
    assert chapter in found[0]
    is_api = ["/book/api/" in link for link in found if re.search("/(api|notebooks)/", link)]
    assert is_api == sorted(is_api)


def test_a_downloaded_notebook_shows_no_markup():
    chapters = "".join(path.read_text("utf-8") for path in PROJECT.glob("notebooks/*/*.ipynb"))
    labels = "|".join(re.findall(r"\{eq\}`([\w-]+)`", chapters))
    markup = rf"\{{[a-z:]+\}}`|(```|:::)\{{|\$\$ \(|\s\(({labels})\)|\)=\n"
    downloads = sorted(HTML.glob("_sources/**/*.ipynb"))
    assert len(downloads) == sum(name.startswith("notebooks/") for name in PAGES)
    for file in downloads:
        for cell in nbformat.read(file, as_version=4).cells:
            prose = [
                each.get("data", {}).get("text/markdown", "") for each in cell.get("outputs", [])
            ]
            prose.append(cell.source if cell.cell_type == "markdown" else "")
            assert not re.search(markup, "\n".join(prose)), file


def test_no_solution_is_published():
    assert (HTML / "_sources/notebooks/assignments/1-flow.ipynb").exists()
    assert secrets_in(HTML.rglob("*")) == []

    index = json.loads((HTML / "searchindex.js").read_text("utf-8").partition("(")[2][:-1])
    page = index["docnames"].index("notebooks/assignments/1-flow")

    def is_indexed(stem):
        pages = index["terms"].get(stem, [])
        return page in (pages if isinstance(pages, list) else [pages])

    assert is_indexed("disc")
    assert not is_indexed("violat")  # in the solution alone
    assert not is_indexed("matplotlib")  # in an import alone
