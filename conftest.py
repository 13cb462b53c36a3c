"""Tests and notebooks use the smoke profile, and keep their cache and results in ``_build``."""

import os
from pathlib import Path

SCRATCH = Path(__file__).parent / "_build" / "test"

os.environ["MOTIONBOOK_PROFILE"] = "smoke"
os.environ["MOTIONBOOK_RESULTS"] = str(SCRATCH / "results")
os.environ.setdefault("MOTIONBOOK_CACHE", str(SCRATCH / "cache"))
for name in ("MOTIONBOOK_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")  # the tests themselves run side by side


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="Take the canaries' new outputs.")
