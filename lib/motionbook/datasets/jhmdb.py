"""``jhmdb``: the 21 actions of J-HMDB, as ``data fetch`` lays them out or as their owners do."""

import re
from collections import defaultdict
from dataclasses import replace
from glob import glob
from pathlib import Path

from motionbook.datasets.recording import Recording
from motionbook.datasets.takes import listed_takes
from motionbook.errors import InputError
from motionbook.support.storage import data_dir
from motionbook.synthetic.conditions import check_flag
from motionbook.video.prescribed import StoredFrames
from motionbook.video.read import open_video

SPLITS = (1, 2, 3)
SIDES = {"1": "train", "2": "test"}
SMOKE_CLASSES = 3

#: A clip's class and name.
Clip = tuple[str, str]


def load(profile: str, seed: int, *, development: bool = False) -> list[Recording]:
    """The 928 clips, grouped by the video that they were cut from, with their official splits.

    With `development`, only the training clips of split 1 are kept, and their three splits are
    folds by source video. Design a method on those.
    """
    root = data_dir() / "jhmdb"
    splits = _splits_in(root) or _splits_of_manifest()
    paths = _clips_in(root)
    recordings = []
    for (label, clip), sides in sorted(splits.items()):
        if (label, clip) not in paths:
            raise InputError(f"{root} lacks {label}/{clip}; run `motionbook data fetch jhmdb`")
        video, source = StoredFrames(open_video(paths[label, clip])), source_video(label, clip)
        recordings.append(Recording(f"{label}/{clip}", video, label, source, splits=sides))
    if check_flag("development", development):
        recordings = _development_part(recordings)
    return _smoke_part(recordings) if profile == "smoke" else recordings


def source_video(label: str, clip: str) -> str:
    """The film that a clip was cut from: its name, less the class and tags that HMDB added."""
    return re.sub(rf"_{re.escape(label)}(_[a-z0-9]+){{5}}_\d+$", "", clip)


def _find(root: Path, pattern: str) -> list[Path]:
    """Paths that end in `pattern` at any depth, through links, and with hidden ones left out."""
    found = glob(f"**/{pattern}", root_dir=root, recursive=True)  # noqa: PTH207
    return [root / path for path in sorted(found)]


def _clips_in(root: Path) -> dict[Clip, Path]:
    """Each clip's video file or, failing that, its folder of frames."""
    folders = {(path.parent.name, path.name): path for path in _find(root, "Rename_Images/*/*")}
    return folders | {(path.parent.name, path.stem): path for path in _find(root, "*.avi")}


def _splits_of_manifest() -> dict[Clip, tuple[str, ...]]:
    return {
        (label, Path(row["path"]).stem): tuple(row[f"split{k}"] for k in SPLITS)
        for label, rows in listed_takes("jhmdb").items()
        for row in rows
    }


def _splits_in(root: Path) -> dict[Clip, tuple[str, ...]]:
    """Each clip's side in each split, by the owners' files. Nothing, if there are none."""
    sides: dict[Clip, dict[int, str]] = defaultdict(dict)
    for file in _find(root, "splits/*_test_split[123].txt"):
        label, split = file.stem.rsplit("_test_split", 1)
        for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
            if listed := re.fullmatch(r"(.+)\.avi\s+([12])", line.strip()):
                sides[label, listed[1]][int(split)] = SIDES[listed[2]]
            elif line.strip():
                raise InputError(f"{file}, line {number}: expected NAME.avi, and then 1 or 2")
    for (label, clip), known in sides.items():
        if missing := set(SPLITS) - known.keys():
            raise InputError(f"splits/{label}_test_split{min(missing)}.txt does not list {clip}")
    return {clip: tuple(known[k] for k in SPLITS) for clip, known in sides.items()}


def _development_part(recordings: list[Recording]) -> list[Recording]:
    """The training clips of split 1, with their source videos dealt round three folds."""
    kept = [recording for recording in recordings if recording.splits[0] == "train"]
    sources = dict.fromkeys(recording.group for recording in kept)
    tested_in = {source: SPLITS[index % len(SPLITS)] for index, source in enumerate(sources)}
    return [
        replace(r, splits=tuple("test" if k == tested_in[r.group] else "train" for k in SPLITS))
        for r in kept
    ]


def _smoke_part(recordings: list[Recording]) -> list[Recording]:
    """Of the first few classes, one clip for each way of being placed in the splits."""
    labels = sorted({recording.label for recording in recordings})[:SMOKE_CLASSES]
    return list({(r.label, r.splits): r for r in recordings if r.label in labels}.values())
