"""Folders of empty files, which are enough wherever only names are read."""

import pytest

from motionbook.datasets.folder import read_folder


def lay_out(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def summary(folder, **conditions):
    recordings = read_folder(folder, **conditions).recordings
    return [(r.name, r.label, r.group, r.split) for r in recordings]


def labels_and_groups(folder):
    return [row[1:3] for row in summary(folder)]


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links, as is usual on Windows")
