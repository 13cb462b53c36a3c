"""Train on a folder and label new recordings, through the same cache as the benchmark."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from motionbook.benchmark.cache import extract_all
from motionbook.benchmark.configuration import check_seed
from motionbook.benchmark.evaluate import refuse_copies, remark_on
from motionbook.benchmark.parallel import one_thread
from motionbook.datasets.folder import find_recordings
from motionbook.datasets.registry import load_dataset
from motionbook.errors import InputError
from motionbook.methods.model import Model
from motionbook.methods.registry import make_method
from motionbook.video.read import open_video

log = logging.getLogger(__name__)


def train(
    folder: str | Path,
    name: str,
    profile: str = "quick",
    seed: int = 0,
    settings: dict[str, Any] | None = None,
    jobs: int | None = None,
    skip_unusable: bool = False,
) -> Model:
    """Fit a method to a folder or a registered set, leaving out recordings whose split is test."""
    method = make_method(name, profile, **{"seed": check_seed(seed)} | (settings or {}))
    everything = load_dataset(folder, profile, seed).recordings
    recordings = [recording for recording in everything if recording.split != "test"]
    if held_out := len(everything) - len(recordings):
        log.info("Leaving out %d recordings whose split is test.", held_out)
    if len(classes := {recording.label for recording in recordings}) < 2:
        raise InputError(f"training needs at least two classes, and {folder} has {sorted(classes)}")
    refuse_copies(everything, "given-split" if held_out else "")
    features = extract_all([recording.video for recording in recordings], method.stages, jobs)
    for recording, each in zip(recordings, features):
        if message := each.cause or remark_on(method, each):
            log.warning("%s: %s", recording.name, message)
    usable = [(each.load(), r.label) for r, each in zip(recordings, features) if not each.cause]
    if len(usable) < len(recordings) and not skip_unusable:
        raise InputError(
            f"no model was written: {len(recordings) - len(usable)} of {len(recordings)} "
            "recordings cannot be used. Mend or remove them, or pass --skip-unusable. "
            "The work on the others is cached."
        )
    for label in sorted(classes - {label for _, label in usable}):
        raise InputError(f"class {label!r} has no usable recording")
    with one_thread():
        return Model.fit(name, profile, method, *zip(*usable))


def predict(
    model: Model, paths: Sequence[str | Path], jobs: int | None = None
) -> list[dict[str, Any]]:
    """For each recording its ``path``, ``label`` and ``ranking``; or no label, and an ``error``."""
    if model.fingerprint != model.method.fingerprint():
        log.warning("The code of %s has changed since this model was trained.", model.name)
    paths = [found for path in paths for found in _recordings_at(path)]
    answers = []
    features = extract_all([open_video(path) for path in paths], model.method.stages, jobs)
    for path, each in zip(paths, features):
        answer: dict[str, Any] = {"path": str(path), "label": None}
        if each.cause:
            answer["error"] = each.cause
        else:
            with one_thread():
                ranking = model.rank(each.load())
            answer["label"] = ranking[0][0]
            answer["ranking"] = [{"label": label, "score": score} for label, score in ranking]
        if remark := remark_on(model.method, each):
            answer["remark"] = remark
        answers.append(answer)
    return answers


def _recordings_at(path: str | Path) -> Sequence[str | Path]:
    """The recordings inside a folder, or else the path itself."""
    return (Path(path).is_dir() and list(find_recordings(Path(path)))) or [path]
