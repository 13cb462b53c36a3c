"""What the book's search knows: the words of its prose, and which section teaches each term."""

import re
import unicodedata
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

_IMPORT = re.compile(r"^(from \S+ import (\([^)]*\)|.*)|import \S+( as \w+)?)$", re.MULTILINE)
_GLOSSARY_ENTRY = re.compile(r"((?:^\w.*\n)+)((?:^  .*\n)+)", re.MULTILINE)


class ProseSearch(SearchEnglish):
    """Index no import, and index a word as a reader would type it. scorer.js spells queries so."""

    def split(self, input: str) -> list[str]:
        text = re.sub(r"\\chi\^2|χ²", " chi squared ", _IMPORT.sub("", input))
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
        return super().split(re.sub("(?i)(licen)s", r"\1c", text))


def index_what_is_taught(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Put first, for a term of the glossary, the chapter that the glossary sends its reader to.

    Sphinx would rank alike all the pages that hold "k" and "means".
    """
    glossary = Path(app.srcdir, "book", "glossary.md")
    entries = _GLOSSARY_ENTRY.findall(glossary.read_text("utf-8")) if glossary.exists() else []
    for terms, meaning in entries:
        if f"(../{page}.ipynb)" in meaning:
            names = terms.lower().replace("–", "-").splitlines()
            chapter = doctree.next_node(nodes.section)
            sections = [each for each in chapter.children if isinstance(each, nodes.section)]
            anchor = max([*sections, chapter], key=lambda each: _mentions(each, names))["ids"][0]
            doctree += addnodes.index(entries=[("single", n, anchor, "main", None) for n in names])


def _mentions(section: nodes.section, names: list[str]) -> int:
    """How often a section's own prose uses these names. Its title counts for more."""
    prose = [3 * section[0].astext()]
    prose += [child.astext() for child in section.children if isinstance(child, nodes.paragraph)]
    return sum(" ".join(prose).lower().replace("–", "-").count(name) for name in names)
