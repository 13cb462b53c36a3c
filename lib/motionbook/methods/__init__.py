"""The parts that methods are made of, and each named method as a few lines that join them.

An *extractor* turns one recording into an array, learns nothing, and is cached. An *encoder* is a
scikit-learn transformer from a list of such arrays to a matrix. A *classifier* is a scikit-learn
classifier. A part's defaults are its sizes at the ``quick`` profile.

Every part can be imported from here. Each loads on first use.
"""

from importlib import import_module
from typing import Any

EXTRACTORS = {
    "methods.trajectories": ["Trajectories"],
    "methods.improved": ["ImprovedTrajectories"],
    "methods.streaklines": ["Streaklines"],
    "methods.systems": ["PixelSystems"],
    "methods.single_frame": ["MiddleFrame"],
    "methods.rhythm": ["StepSignals", "StepsAndOnsets"],
    "methods.dancer": ["TracksAndFigure"],
    "methods.xclip": ["XClipEmbedding"],
    "methods.gait": ["Segment", "ShadowEnergy", "ShadowStripes", "BodyEnergy"],
    "methods.walker": ["BodySignature", "EmptyScene"],
}
ENCODERS = {
    "methods.encoders": ["BagOfWords", "FisherVectors", "CentredDirection"],
    "methods.streaklines": ["StreaklineShapes"],
    "methods.systems": ["WordSystems", "BagOfSystems"],
    "methods.kernels": ["RhythmKernel", "MotionKernel", "SoundKernel", "DotKernel"],
    "methods.figure_kernels": [
        *("PlacedFisherVectors", "SpeedKernel", "DirectionKernel"),
        *("StepKernel", "TimingKernel", "FigureKernels"),
    ],
}
CLASSIFIERS = {
    "methods.svm": ["ChiSquaredSVM", "LinearSVM"],
    "methods.ridge": ["KernelRidge", "MeterRidge", "FusedRidge"],
    "gait.classify": ["FisherCentroids", "NearestNeighbour"],
    "gait.parts": ["PartVote"],
}
_BASES = {
    "methods.extractor": ["Extractor"],
    "methods.frames": ["WorkingFrames"],
    "support.estimators": ["Encoder", "Classifier"],
    "support.settings": ["setting"],
}
_HOMES = {
    name: f"motionbook.{module}"
    for kind in (EXTRACTORS, ENCODERS, CLASSIFIERS, _BASES)
    for module, names in kind.items()
    for name in names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
