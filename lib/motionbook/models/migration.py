"""Models of formats 1 and 2, brought to today's. There, one class both encoded and classified."""

from typing import Any

import numpy as np
from sklearn.base import clone

from motionbook.dance.placed_tracks import PLACES
from motionbook.dance.trajectories import descriptor_columns, track_length
from motionbook.methods.catalogue import METHODS
from motionbook.methods.classifier import estimators_in
from motionbook.methods.method import Method
from motionbook.models.archives import Members, as_array

#: The settings that came after each format, with the values that keep such a model's answers.
ADDED_AFTER: dict[int, dict[str, Any]] = {
    1: {"bars": False, "studio": True},
    2: {"flow": "farneback", "channels": 0, "restore": False},
}
#: The arrays that each of today's parts takes, if they kept their names.
_KEPT = {
    "BagOfWords": ["codebook_"],
    "WordSystems": ["codebook_"],
    "BagOfSystems": ["systems_"],
    "CentredDirection": ["mean_"],
    "KernelRidge": ["classes_", "weights_"],
    "MeterRidge": ["classes_", "weights_", "labels_", "heard_"],
    "FusedRidge": ["classes_", "means_", "spreads_", "coefficients_", "shares_"],
    "LinearSVM": ["classes_", "codes_", "weights_", "offsets_"],
    "ChiSquaredSVM": ["classes_", "codes_", "scales_", "weights_", "offsets_"],
}

Arrays = dict[str, np.ndarray]


def upgraded_facts(about: dict[str, Any], method: Method) -> dict[str, Any]:
    """``model.json`` as format 3 has it, given the method at today's defaults."""
    named = about["method"] in METHODS and not about.get("own")
    added = ADDED_AFTER[2] | (ADDED_AFTER[1] if about["format"] == 1 else {})
    known = method.knobs()
    ours = {name for name, [knob, *_] in known.items() if knob.declaration}
    settings = {name: value for name, value in added.items() if name in ours}
    # Where two parts shared a name, one value was kept: the classifier's, which has it still.
    settings |= {k: v for k, v in about["settings"].items() if named or k in known}
    calibration = about.get("calibration")
    distances = named and METHODS[about["method"]].subject == "gait"
    # The canaries' first revisions are how format 2 behaved. Of own code it hashed the function.
    function = getattr(method.stages[0], "function", None)
    sources = {function.__qualname__: about["fingerprint"]} if function else {}
    return about | {
        "own": not named,
        "settings": settings,
        "calibration": calibration and calibration | {"distances": distances},
        "canaries": {} if about["format"] == 2 else {"reading": 0},
        "sources": sources,
        "chosen": {},
    }


def upgraded_estimator(unfitted: Any, members: Members) -> Any:
    """A fitted estimator, from the flat arrays of the old formats."""
    old = {n.removesuffix(".npy"): as_array(c) for n, c in members.items() if n.endswith("_.npy")}
    estimator = clone(unfitted)
    parts = list(estimators_in(estimator).values())
    if len(parts) == 1 or not hasattr(estimator, "steps"):
        # Format 1 kept no samples of a walker, so the centroids stand for them.
        vars(estimator).update({"points_": old["centroids_"]} if "centroids_" in old else {}, **old)
        return estimator
    for part in parts:
        kept = {name: old[name] for name in _KEPT.get(type(part).__name__, [])}
        vars(part).update(kept | _reshaped(part, old, parts))
    return estimator


def _reshaped(part: Any, old: Arrays, parts: list[Any]) -> dict[str, Any]:
    """What a part keeps in another form than it was stored in."""
    match type(part).__name__:
        case "BagOfWords" if any(type(each).__name__ == "StreaklineShapes" for each in parts):
            return {"spans_": np.array([(0, old["codebook_"].shape[1])])}
        case "BagOfWords":
            return {"spans_": part.chosen(descriptor_columns(track_length(old["codebook_"])))}
        case "StreaklineShapes":
            return {"length_": 0}
        case "FisherVectors" | "PlacedFisherVectors" if "shape_axes_" in old:
            return _mixtures(part, old)
        case "RhythmKernel" | "MotionKernel" | "SoundKernel":
            part.learn(np.split(old["signals_"], np.cumsum(old["lengths_"])[:-1]))
        case "DotKernel" if "tracks_" in old:  # its vectors had a length of 1
            return {"codes_": old["tracks_"], "scale_": len(descriptor_columns()) ** 0.5}
        case "SpeedKernel" if "speeds_" in old:
            return {"codes_": old["speeds_"]}
        case "DirectionKernel" if "directions_" in old:
            return {"codes_": old["directions_"]}
        case "StepKernel" if "rhythm_" in old:
            return {"signals_": old["rhythm_"], "lengths_": old["lengths_"]}
        case "TimingKernel" if "timing_" in old:
            return {"signals_": old["timing_"], "lengths_": old["lengths_"]}
    return {}


def _mixtures(part: Any, old: Arrays) -> dict[str, Any]:
    places = len(PLACES) * getattr(part, "places", False)
    spans = descriptor_columns((len(old["shape_axes_"]) - places) // 2)
    columns = {name: np.r_[span] for name, span in spans.items()}
    if hasattr(part, "places"):
        columns = part.columns(np.empty((0, spans["MBHy"].stop + len(PLACES))))
    return {
        "columns_": columns,
        "axes_": {name: old[f"{name}_axes_"] for name in spans},
        "mixtures_": {name: old[f"{name}_mixture_"] for name in spans},
    }
