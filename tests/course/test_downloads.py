"""Notebooks as readers download them."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from motionbook.runner.downloads import for_jupyter, plain_markdown, published_folder


@pytest.mark.parametrize(
    ("myst", "plain"),
    [
        ("{cite:t}`farneback2003` fits", "Farnebäck (2003) fits"),
        ("{cite}`decock2002,candes2011`", "(De Cock and De Moor, 2002; Candès et al., 2011)"),
        ("{func}`~motionbook.flow.optical_flow`", "`optical_flow`"),
        ("{term}`seeds <seed>` and a {term}`fold`", "seeds and a fold"),
        ("$$\nx\n$$ (b)\n\nSee {eq}`b`.", "$$\nx\n\\tag{2}$$\n\nSee (2)."),
        ("````{exercise}\n:label: a-1\nWhy {eq}`a`?\n````", "**Exercise.**\n\nWhy (1)?"),
        ("```{solution-start} a-1\n:class: dropdown\n```\nSo.", "**Solution.**\n\n\nSo."),
        ("(here)=\n```{index} x\n```", '<a id="here"></a>\n'),
        ("```{solution-end}\n```", ""),
        ("[Flow](../a/flow.ipynb#x), [it](https://a.org/b.md)", "*Flow*, [it](https://a.org/b.md)"),
        ("```python\nx = {1}\n```", "```python\nx = {1}\n```"),
    ],
)
def test_a_download_is_plain_markdown(myst, plain):
    assert plain_markdown(myst, ["a", "b"]) == plain


def test_a_download_keeps_captions_and_cleans_computed_prose():
    said = new_output("display_data", {"text/markdown": "a {term}`fold`"})
    figure = {"mystnb": {"figure": {"caption": "A curve."}}}
    cells = [new_code_cell("plot()", outputs=[said], metadata=figure)]
    cells.append(new_markdown_cell("```{solution-end}\n```"))
    plotted, caption = for_jupyter(new_notebook(cells=cells)).cells
    assert (plotted.outputs[0].data["text/markdown"], caption.source) == ("a fold", "A curve.")


def test_an_equation_of_another_chapter_has_its_number_and_a_link():
    text = plain_markdown("equation {eq}`constancy`", [], ".")
    assert re.fullmatch(r"equation \(\d\) of \[.+\]\(\.\./foundations/[\w-]+\.ipynb\)", text)


@pytest.mark.parametrize(
    ("repository", "link"),
    [
        ("https://github.com/Ann/book", "https://ann.github.io/book/notebooks/a/b.html#c"),
        ("https://github.com/ann/ann.github.io", "https://ann.github.io/notebooks/a/b.html#c"),
    ],
)
def test_links_lead_to_the_published_book(repository, link):
    start = published_folder(repository, "notebooks/assignments")
    assert plain_markdown("[](../a/b.ipynb#c)", [], start) == f"[b]({link})"
