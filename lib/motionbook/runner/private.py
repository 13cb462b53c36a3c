"""Take the frames and this machine's paths out of a user's pages, before they are published."""

import html
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import nbformat

from motionbook.plots.page import plain
from motionbook.support.storage import PROJECT, cache_dir, data_dir

_FOLDERS = re.compile(r"""(?<![\w/\\.:<~])(?:[A-Za-z]:|~)?[/\\]+(?:[^\s/\\'"]+[/\\]+)+""")
#: How a path may be spelt in a page: in a table, in prose, in a command and in code.
_SPELLINGS: list[Callable[[str], str]] = [
    str,
    html.escape,
    lambda text: html.escape(text, quote=False),
    plain,
    lambda text: shlex.quote(f"{text} ")[1:-2],
    lambda text: html.escape(shlex.quote(f"{text} ")[1:-2]),
    lambda text: repr(f'{text}"')[1:-2],
]


class Paths:
    """Makes paths below `home` relative to it, and cuts those in `others` down to their names."""

    def __init__(self, home: Path, others: Iterable[Path]) -> None:
        folders = {folder for path in others for folder in path.parents}
        folders |= {PROJECT, cache_dir(), data_dir(), Path(sys.prefix), Path.home()}
        folders |= {Path(tempfile.gettempdir()), *home.parents}
        outside = [f for f in folders if not f.is_relative_to(home) and f != f.parent]
        longest_first = sorted([home, *outside], key=lambda folder: -len(str(folder)))
        beginnings = [str(folder / "_")[:-1] for folder in longest_first if folder != folder.parent]
        spelt = (re.escape(spell(text)) for text in beginnings for spell in _SPELLINGS)
        self.known = re.compile(rf"(?<![\w.])(?:{'|'.join(dict.fromkeys(spelt))})")

    def hide(self, value: Any) -> Any:
        """Text, or a notebook or any part of one, without the known folders."""
        if isinstance(value, dict):  # a picture's base 64 is left as it is
            return {k: v if k == "image/png" else self.hide(v) for k, v in value.items()}
        if isinstance(value, list):
            return [self.hide(each) for each in value]
        return self.known.sub("", value) if isinstance(value, str) else value

    def hide_any(self, text: str) -> str:
        """For an error or a grid, which may name any folder at all."""
        return _FOLDERS.sub("", self.hide(text))


def publishable(
    notebook: nbformat.NotebookNode, paths: Paths, pictures: bool
) -> nbformat.NotebookNode:
    """A copy with no path or traceback. It keeps its `pictures` only if they are our charts."""
    copy = nbformat.from_dict(paths.hide(notebook))
    for cell in copy.cells:
        if not pictures:
            cell.pop("attachments", None)
            cell.source = re.sub(
                r"data:\w+/[\w.+-]+;base64,[\w+/=]+", "", paths.hide_any(cell.source)
            )
        if "outputs" in cell:
            cell.outputs = [each for each in cell.outputs if _may_show(each, pictures)]
            for output in (each for each in cell.outputs if "text" in each):
                output.text = paths.hide_any(output.text)
    return copy


def _may_show(output: nbformat.NotebookNode, pictures: bool) -> bool:
    if output.output_type == "error" or output.get("name") == "stderr":
        return False
    return pictures or all(
        kind.startswith("text/")
        and not re.search("base64,|<(img|video|audio|svg|canvas)", str(data))
        for kind, data in output.get("data", {}).items()
    )
