import ast
from pathlib import Path

import motionbook as mb

PLUMBING = {"errors", "profiles", "support"}
STEPS = {"flow", "farneback", "median", "dance", "gait"}
SCORING = {"video", "methods", "datasets", "benchmark"}
DOOR = {"api", "recordings", "densetrack"}
#: What each room may import, beside itself and, but for the algorithms, the plumbing.
MAY_IMPORT = {room: set() for room in PLUMBING} | {
    "flow": {"farneback", "median", "errors"},
    "farneback": {"support"},
    "median": {"support"},
    "dance": {"flow", "errors", "support"},
    "gait": {"errors", "support"},
    "video": set(),
    "synthetic": set(),
    "methods": STEPS | {"video"},
    "datasets": {"synthetic", "video"},
    "benchmark": SCORING,
    "models": SCORING | {"dance"},
    "speed": STEPS | SCORING | DOOR | {"models", "synthetic"},
    "runner": SCORING | {"plots"},
    "plots": STEPS | SCORING | {"models", "synthetic"},
    "densetrack": {"dance", "video"},
    "api": SCORING | DOOR | {"models", "plots"},
    "recordings": SCORING | DOOR | {"models", "plots"},
    "cli": SCORING | DOOR | {"models", "speed", "runner", "plots"},
}


def test_imports_point_one_way():
    package, wrong = Path(mb.__file__).parent, []
    for file in package.rglob("*.py"):
        room = file.relative_to(package).parts[0].removesuffix(".py")
        if room.startswith("__"):
            continue
        allowed = MAY_IMPORT[room] | {room, "__version__"} | (set() if room in STEPS else PLUMBING)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                source = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for parts in (f"{source}{alias.name}".split(".") for alias in node.names):
                    if parts[0] == "motionbook" and parts[1:] and parts[1] not in allowed:
                        wrong.append(f"{file.relative_to(package)} imports {'.'.join(parts)}")
    assert wrong == []
