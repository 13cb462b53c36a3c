"""Features of recordings, computed once for each content, setting, code and set of dependencies.

A refusal is never kept, since its cause may pass, as when a drive is plugged in again.
"""

import json
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from motionbook.errors import InputError, UnusableRecording, remarks_made
from motionbook.methods.extractor import Extractor, as_text
from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.parallel import run_all
from motionbook.support.sharing import Store
from motionbook.support.storage import allow_many_open_files, cache_dir, digest, is_intact, sealed
from motionbook.video import conform, read, sound
from motionbook.video.base import Video


@dataclass(frozen=True)
class Features:
    """Where a recording's array is, or why there is none; its CPU seconds, and any remarks."""

    path: Path | None
    cause: str
    seconds: float
    remarks: tuple[str, ...] = ()

    @property
    def remark(self) -> str:
        """The remarks, in one line."""
        return "; ".join(self.remarks)

    def array_or_none(self) -> np.ndarray | None:
        """The array, or None for a recording that was refused."""
        return None if self.cause else self.load()

    def load(self) -> np.ndarray:
        """The array, mapped read-only from the cache."""
        if self.path is None:
            raise UnusableRecording(self.cause)
        allow_many_open_files()
        return np.asarray(np.load(self.path, mmap_mode="r"))


@dataclass(frozen=True)
class _Step:
    """A stage, the steps whose arrays it needs, and a hash of them all."""

    stage: Extractor[Any]
    inputs: tuple["_Step", ...]
    key: str

    @classmethod
    def of(cls, stages: Sequence[Extractor[Any]]) -> "_Step":
        *earlier, stage = stages
        chains = (tuple(earlier),) if earlier else stage.parts
        inputs = tuple(map(cls.of, chains))
        code = fingerprint(stage), dependencies(*stage.packages)
        return cls(stage, inputs, digest([step.key for step in inputs], as_text(stage), code))

    @property
    def streams(self) -> tuple[Hashable, ...]:
        """A user's subclass may read other frames than its base says, so it shares none."""
        return self.stage.streams if type(self.stage).__module__.startswith("motionbook.") else ()

    def run(self, video: Video, arrays: list[np.ndarray]) -> np.ndarray:
        if self.stage.parts:
            return self.stage.join(video, *arrays)
        return self.stage(arrays[0] if arrays else video)


def features_of(video: Video, stages: Sequence[Extractor[Any]]) -> Features:
    """Run a method's stages on one video, starting after the last that the cache holds."""
    return extract_all([video], stages, jobs=1)[0]


def extract_all(
    videos: Sequence[Video],
    stages: Sequence[Extractor[Any]],
    jobs: int | None = None,
    title: str = "features",
) -> list[Features]:
    """:func:`features_of` for many videos, in `jobs` processes (by default, one a core)."""
    step = _Step.of(stages)
    found: dict[int, Features | None] = {}
    tasks = {}
    unmade = [(each,) for each in videos if isinstance(each, sound.Filed) and not each.is_made()]
    run_all(_as_read, unmade, jobs, "rendering")
    for index, video in enumerate(map(_as_read, videos)):
        try:
            content = _content(video)
            found[index] = _look_up(step, content)
        except UnusableRecording as error:
            found[index] = Features(None, str(error), 0.0)
        if found[index] is None:
            tasks[index] = (video, step, content)
    made = dict(zip(tasks, run_all(_compute_alone, list(tasks.values()), jobs, title)))
    return [features or made[index] for index, features in found.items()]


def extract_together(video: Video, methods: Sequence[Sequence[Extractor[Any]]]) -> None:
    """Fill the cache for several methods' stages, which share one decoding and one flow.

    A method's fault does not stop the others. It shows when that method's features are asked for.
    """
    video = _as_read(video)
    steps, content = list(map(_Step.of, methods)), _content(video)
    store = _store_for(steps, content)
    for step in steps:
        with suppress(Exception):
            _compute(video, step, content, store)


def look_up(videos: Sequence[Video], stages: Sequence[Extractor[Any]]) -> list[Features | None]:
    """The features of each video that the cache holds. Nothing is decoded."""
    step = _Step.of(stages)
    return [_look_up(step, _content(video)) for video in map(_as_read, videos)]


def stages_key(stages: Sequence[Extractor[Any]]) -> str:
    """A hash of the stages' settings, source and dependencies."""
    return _Step.of(stages).key


def remember(key: str, value: Any) -> None:
    """Keep JSON values under a hash of all that they depend on."""
    with sealed(cache_dir() / "scores" / f"{key}.json") as partial:
        partial.write_text(json.dumps(value))


def recalled(key: str) -> Any:
    """What :func:`remember` kept under a key, or None."""
    file = cache_dir() / "scores" / f"{key}.json"
    return json.loads(file.read_bytes()) if is_intact(file) else None


def _as_read(video: Video) -> Video:
    """A generated recording is read as its file, and so an exported copy has its features."""
    return read.VideoFile(video.file()) if isinstance(video, sound.Filed) else video


def _content(video: Video) -> tuple[str, str]:
    return video.digest(), fingerprint(type(video))


def _files(step: _Step, content: tuple[str, str]) -> tuple[Path, Path]:
    key = digest(step.key, content, fingerprint(__name__, conform, read, sound))
    return cache_dir() / "features" / f"{key}.npy", cache_dir() / "features" / f"{key}-note.json"


def _look_up(step: _Step, content: tuple[str, str]) -> Features | None:
    array, note = _files(step, content)
    if not (is_intact(note) and is_intact(array)):
        return None
    seconds, remarks = json.loads(note.read_bytes())
    return Features(array, "", seconds, tuple(remarks))


def _missing(step: _Step, content: tuple[str, str]) -> Iterator[_Step]:
    """The step and those that it builds on, as far as they must be computed."""
    if not _look_up(step, content):
        yield step
        for earlier in step.inputs:
            yield from _missing(earlier, content)


def _store_for(steps: Sequence[_Step], content: tuple[str, str]) -> Store:
    missing = {each.key: each for step in steps for each in _missing(step, content)}
    return Store(key for step in missing.values() if not step.inputs for key in step.streams)


def _compute_alone(video: Video, step: _Step, content: tuple[str, str]) -> Features:
    return _compute(video, step, content, _store_for([step], content))


def _compute(video: Video, step: _Step, content: tuple[str, str], store: Store) -> Features:
    if found := _look_up(step, content):
        return found
    inputs = [_compute(video, earlier, content, store) for earlier in step.inputs]
    seconds = sum(each.seconds for each in inputs)
    try:
        arrays = [each.load() for each in inputs]
        if not inputs:
            _check_unchanged(video, content)
            next(iter(video), None)  # a generated recording is rendered now, off the method's clock
        start = store.charged(time.process_time)
        with remarks_made() as remarks, store.open(step.streams):
            values = np.asarray(step.run(video, arrays))
        seconds += store.charged(time.process_time) - start
        _check_unchanged(video, content)
    except UnusableRecording as error:
        return Features(None, str(error), seconds)
    remarks += [*video.remarks, *(r for each in inputs for r in each.remarks)]
    features = Features(None, "", seconds, tuple(dict.fromkeys(remarks)))
    return _keep(features, values, *_files(step, content))


def _check_unchanged(video: Video, content: tuple[str, str]) -> None:
    """What was read must be what the key was made from."""
    if video.digest() != content[0]:
        raise UnusableRecording("the file changed while it was being read; run again")


def _keep(features: Features, values: np.ndarray, array: Path, note: Path) -> Features:
    if values.dtype.hasobject:
        raise InputError("a stage must return an array of numbers")
    with sealed(array) as partial:
        np.save(partial, values, allow_pickle=False)
    with sealed(note) as partial:
        partial.write_text(json.dumps([features.seconds, features.remarks]))
    return replace(features, path=array)
