"""Put the notebooks in the wheel, with the students' copies in place of the assignments."""

import json
import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Notebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root, self.scratch = Path(self.root), tempfile.TemporaryDirectory()
        strip = runpy.run_path(str(root / "lib/motionbook/runner/solutions.py"))["students_copy"]
        for file in (root / "notebooks").rglob("*.*"):
            name = file.relative_to(root)
            if any(part.startswith(".") for part in name.parts):  # checkpoints hold solutions too
                continue
            if name.parts[1] == "assignments":
                if file.suffix != ".ipynb":
                    continue
                text = json.dumps(strip(json.loads(file.read_bytes())), indent=1)
                file = Path(self.scratch.name, file.name)
                file.write_text(text, encoding="utf-8")
            build_data["force_include"][str(file)] = f"motionbook/bundle/{name.as_posix()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
