"""Look for the assignments' solutions and hidden tests in files that students get."""

import html
import re
from functools import cache

import nbformat

from motionbook.runner.assignments import sources
from motionbook.runner.solutions import students_copy
from motionbook.support.storage import PROJECT


def _bare(text):
    return re.sub(r"\\n|\\u\w{4}|[\W_]", "", text)


@cache
def _secrets():
    """Their long lines, but for verdicts' words and lines that the library or a chapter has too."""
    notebooks = [nbformat.read(path, as_version=4) for path in sources()]
    public = [cell.source for each in notebooks for cell in students_copy(each).cells]
    others = [*PROJECT.glob("lib/**/*.py"), *PROJECT.glob("notebooks/*/*.ipynb")]
    public += [path.read_text("utf-8") for path in set(others) - set(sources())]
    given = _bare("".join(public))
    lines = [line for each in notebooks for cell in each.cells for line in cell.source.splitlines()]
    bare = {_bare(line) for line in lines if not re.search('import |"""', line)}
    return [line for line in bare if len(line) > 30 and line not in given]


def secrets_in(files):
    """The secret lines that these files hold, whatever their spacing, quoting and highlighting."""
    kinds = (".html", ".ipynb", ".md", ".txt", ".py", ".toml")
    text = "".join(file.read_text("utf-8") for file in files if file.suffix in kinds)
    text = re.sub(r"[\w+/=]{200,}|</?(span|p|code|em|li)\b[^>]*>|\\u001b\[[\d;]*m", "", text)
    text = _bare(html.unescape(text))
    return [line for line in _secrets() if line in text]
