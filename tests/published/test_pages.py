"""Open the book that `make book` left in ``_build/html``, in Chromium, with no network."""

import html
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

from motionbook.runner.assignments import ASSIGNMENTS
from motionbook.support.storage import PROJECT, cache_dir, data_dir

HTML = PROJECT / "_build" / "html"
TOC = (PROJECT / "_toc.yml").read_text("utf-8")
PAGES = re.findall(r"(?:file|root): (\S+)", TOC)

FAULTS = Path(__file__).with_name("faults.js").read_text("utf-8")
SLIDERS = [
    name
    for name in PAGES
    if HTML.is_dir() and 'class="slider"' in (HTML / f"{name}.html").read_text("utf-8")
]
BAG_OF_WORDS = "notebooks/dance/bag-of-words"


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


def test_source_code_is_shown_in_whole_lines(browser):
    with opened(browser, "_modules/motionbook/flow") as page:
        assert page.locator("article pre").evaluate("(e) => e.scrollWidth <= e.clientWidth")


@pytest.mark.parametrize(
    ("words", "chapter"),
    [("chi-squared", BAG_OF_WORDS), ("optical flow", "notebooks/foundations/optical-flow")],
)
def test_the_search_puts_chapters_first(browser, words, chapter):
    with opened(browser, "search", f"?q={words}") as page:
        page.get_by_text("Search finished").wait_for()
        found = page.eval_on_selector_all("ul.search a", "found => found.map((a) => a.href)")
    assert any(chapter in link for link in found[:5])
    is_api = ["/book/api/" in link for link in found if re.search("/(api|notebooks)/", link)]
    assert is_api == sorted(is_api)


def test_a_downloaded_notebook_shows_no_markup():
    downloads = sorted(HTML.glob("_sources/**/*.ipynb"))
    assert len(downloads) == sum(name.startswith("notebooks/") for name in PAGES)
    for file in downloads:
        for cell in nbformat.read(file, as_version=4).cells:
            prose = [
                each.get("data", {}).get("text/markdown", "") for each in cell.get("outputs", [])
            ]
            prose.append(cell.source if cell.cell_type == "markdown" else "")
            assert not re.search(r"\{[a-z:]+\}`|(```|:::)\{|\$\$ \(", "\n".join(prose)), file


def secrets_in(text):
    """The long lines of solutions that are in this text, whatever its spacing and quoting."""

    def bare(text):
        return re.sub(r"\\n|\\u\w{4}|[\W_]", "", text)

    cells = [
        cell
        for path in ASSIGNMENTS.glob("*.ipynb")
        for cell in nbformat.read(path, as_version=4).cells
    ]
    hidden = [cell for cell in cells if "solution" in cell.metadata.get("tags", [])]
    given = bare("".join(cell.source for cell in cells if cell not in hidden))
    lines = {
        bare(line) for cell in hidden for line in cell.source.splitlines() if "import" not in line
    }
    text = bare(text)
    return [line for line in lines if len(line) > 30 and line not in given and line in text]


def test_no_solution_is_published():
    assert secrets_in((ASSIGNMENTS / "1-flow.ipynb").read_text("utf-8"))
    files = [f for f in HTML.rglob("*") if f.suffix in (".html", ".ipynb", ".md", ".txt")]
    assert HTML / "_sources/notebooks/assignments/1-flow.ipynb" in files
    texts = (re.sub(r"[\w+/=]{200,}", "", file.read_text("utf-8")) for file in files)
    tags = re.compile(r"</?(span|p|code|em|li)\b[^>]*>")
    assert secrets_in("".join(html.unescape(tags.sub("", text)) for text in texts)) == []

    index = json.loads((HTML / "searchindex.js").read_text("utf-8").partition("(")[2][:-1])
    page = index["docnames"].index("notebooks/assignments/1-flow")

    def is_indexed(stem):
        pages = index["terms"].get(stem, [])
        return page in (pages if isinstance(pages, list) else [pages])

    assert is_indexed("disc")
    assert not is_indexed("violat")  # in the solution alone
    assert not is_indexed("matplotlib")  # in an import alone
