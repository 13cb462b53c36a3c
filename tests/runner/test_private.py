import json
import shlex
from html import escape
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from motionbook.plots import plain
from motionbook.runner.private import Paths, publishable

ROOT = Path("/srv/Zoë's <work>").absolute()
PATHS = Paths(ROOT / "study", [ROOT / "films 2026" / "dances"])


@pytest.mark.parametrize(
    "spell", [str, escape, plain, repr, shlex.quote, lambda text: escape(shlex.quote(text))]
)
def test_a_path_is_cut_however_it_is_spelt(spell):
    for path, kept in {"study/idea.py": "idea", "films 2026/dances": "dances"}.items():
        hidden = PATHS.hide(f"see {spell(str(ROOT / path))}")
        assert kept in hidden and not any(
            word in hidden for word in ("srv", "Zo", "films", "study")
        )


def test_an_error_loses_any_folder_and_keeps_names_rates_and_addresses():
    kept = "3/4 of up/down/a.mp4, see https://example.org/a/b"
    assert (
        PATHS.hide_any(rf"'/mnt/x/a.npy' C:\Users\x\b.npy ~/x/c {kept}")
        == f"'a.npy' b.npy c {kept}"
    )


def test_a_users_notebook_keeps_its_text_and_no_picture():
    outputs = [
        new_output("display_data", {"image/png": "FRAME", "text/plain": "figure"}),
        new_output("display_data", {"text/html": '<video src="FRAME.mp4">'}),
        new_output("error", ename="E", evalue="", traceback=["File /mnt/FRAME.py"]),
        new_output("display_data", {"text/html": "<td>kept</td>"}),
    ]
    pasted = new_markdown_cell("![](data:image/png;base64,FRAME)")
    pasted.attachments = {"a.png": {"image/png": "FRAME"}}
    notebook = new_notebook(cells=[pasted, new_code_cell(outputs=outputs)])
    text = json.dumps(publishable(notebook, PATHS, pictures=False))
    assert "FRAME" not in text and "<td>kept</td>" in text
