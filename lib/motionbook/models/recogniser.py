"""A trained model at work: it names recordings, or says that they are of none of its classes."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from motionbook.benchmark.cache import Features, extract_all
from motionbook.datasets.folder import find_recordings
from motionbook.errors import InputError, UnusableRecording, remarks_made
from motionbook.methods.catalogue import is_named
from motionbook.models.model import Model
from motionbook.models.pieces import batches
from motionbook.models.rejection import Threshold
from motionbook.models.timeline import Segment, longest_label, timeline
from motionbook.support.parallel import one_thread
from motionbook.support.tables import Rows, table_html
from motionbook.video.base import Video
from motionbook.video.read import open_video

NONE_OF_THESE = "(none of these)"
NO_THRESHOLD = "the model has no threshold, so it gives a stranger a name too"

log = logging.getLogger(__name__)


class Ranked(NamedTuple):
    """A class and its score. Higher is better, and scores are not probabilities."""

    label: str
    score: float


@dataclass
class Answer:
    """What a model says of one recording.

    Attributes
    ----------
    label
        None if the recording is `unknown`, which is to say of none of the classes, or has an
        `error`. With a timeline, it is the class that lasts longest.
    ranking
        Every class, best first, even for an unknown recording.
    segments
        The timeline, if one was asked for.
    shown
        The file in which ``--show`` drew what the method saw.
    """

    path: str
    label: str | None = None
    unknown: bool = False
    ranking: Rows[Ranked] = field(default_factory=Rows)
    segments: Rows[Segment] = field(default_factory=Rows)
    remark: str = ""
    error: str = ""
    shown: str = ""

    def record(self) -> dict[str, Any]:
        """The answer as JSON values, without the parts that are empty."""
        rows = {key: [row._asdict() for row in vars(self)[key]] for key in ("ranking", "segments")}
        always = ("path", "label") if self.error else ("path", "label", "unknown")
        return {k: v for k, v in (vars(self) | rows).items() if v or k in always}

    def _repr_html_(self) -> str:
        verdict = [self.error or self.label or NONE_OF_THESE, self.remark]
        caption = f"{Path(self.path).name}: {'; '.join(filter(None, verdict))}"
        rows = [s._replace(label=s.label or NONE_OF_THESE) for s in self.segments] or self.ranking
        return table_html(list(rows), caption)


class Recogniser(Model):
    """What ``motionbook.train`` and ``motionbook.load`` return: a model that reads recordings."""

    def predict(
        self,
        path: str | Path,
        *,
        timeline: bool = False,
        jobs: int | None = None,
        fps: float | None = None,
    ) -> Answer:
        """Name one video or folder of frames, or label it by time. A bad file raises its cause.

        `fps` is the rate of a folder of frames.
        """
        if not isinstance(path, str | Path) or len(found := recordings_at([path])) > 1:
            raise InputError("predict takes one recording; for several, use predict_all")
        [answer] = self.predict_all(found, timeline=timeline, jobs=jobs, fps=fps)
        if answer.error:
            raise UnusableRecording(f"{path}: {answer.error}")
        return answer

    def predict_all(
        self,
        paths: Sequence[str | Path],
        *,
        timeline: bool = False,
        jobs: int | None = None,
        fps: float | None = None,
    ) -> list[Answer]:
        """An answer for each recording, and for each inside a folder. Bad files get an error."""
        if self.stale:
            log.warning("The code of %s has changed since this model was trained.", self.name)
        found = recordings_at(paths)
        videos = [open_video(path, fps) for path in found]
        if timeline:
            return [self._by_time(path, film, jobs) for path, film in zip(found, videos)]
        features = extract_all(videos, self.method.stages, jobs)
        pairs = zip(found, features)
        # Nothing says that a user's own parts treat a recording alike in any company.
        groups = batches(pairs) if is_named(self.name) else ([pair] for pair in pairs)
        with one_thread():
            return [answer for group in groups for answer in self._answers(group)]

    def answer(self, path: str, features: Features) -> Answer:
        """The answer for a recording whose features are already extracted."""
        return self._answers([(path, features)])[0]

    def _answers(self, group: list[tuple[str, Features]]) -> list[Answer]:
        """Score recordings together, so that a kernel prepares its training clips once for all.

        If that brings an error or a remark they are scored singly, to find whose it is.
        """
        try:
            with remarks_made() as remarks:
                scores, cues = self.score([features.load() for _, features in group])
        except UnusableRecording as error:
            if len(group) == 1:
                return [Answer(group[0][0], error=str(error))]
            remarks = [str(error)]
        if remarks and len(group) > 1:
            return [self.answer(*each) for each in group]
        return [
            self._judged(path, row, cue, [*features.remarks, *remarks])
            for (path, features), row, cue in zip(group, scores, cues)
        ]

    def _judged(self, path: str, scores: np.ndarray, cues: np.ndarray, notes: list[str]) -> Answer:
        threshold = self.calibration.whole if self.calibration else None
        unknown = bool(threshold and threshold.margin(cues[None])[0] < 0)
        ranking, remark = self._ranking(scores), _remark(notes, threshold)
        return Answer(path, None if unknown else ranking[0].label, unknown, ranking, remark=remark)

    def _by_time(self, path: str, film: Video, jobs: int | None) -> Answer:
        try:
            with remarks_made() as remarks:
                segments, scores = timeline(self, film, jobs)
        except UnusableRecording as error:
            return Answer(path, error=str(error))
        label = longest_label(segments)
        remark = _remark(remarks, self.calibration.window if self.calibration else None)
        return Answer(path, label, label is None, self._ranking(scores), Rows(segments), remark)

    def _ranking(self, scores: np.ndarray) -> Rows[Ranked]:
        order = np.argsort(-scores, kind="stable")
        return Rows(Ranked(self.classes[best], float(scores[best])) for best in order)

    def __repr__(self) -> str:
        return f"<{self.name} model of {', '.join(self.classes)}>"


def _remark(remarks: list[str], threshold: Threshold | None) -> str:
    return "; ".join(dict.fromkeys(remarks if threshold else [*remarks, NO_THRESHOLD]))


def recordings_at(paths: str | Path | Sequence[str | Path]) -> list[str]:
    """Each path, or the recordings inside it if it is a folder of them."""
    found: list[str] = []
    for path in [paths] if isinstance(paths, str | Path) else paths:
        folder = Path(path).expanduser()
        inside = list(find_recordings(folder)) if folder.is_dir() else []
        found += [str(each) for each in inside] or [os.path.expanduser(path)]  # noqa: PTH111
    return found
