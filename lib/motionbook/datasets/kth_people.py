"""All the walking clips of the KTH action set: 25 people, each filmed on four occasions."""

from dataclasses import replace

from motionbook.datasets.kth_walking import passes_in
from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.support.storage import data_dir

PERSONS = {"all": range(1, 26), "01-12": range(1, 13), "13-25": range(13, 26)}


def load(profile: str, seed: int, *, persons: str = "all") -> list[Recording]:
    """Each pass across the picture. Its clip is its group, and its scenario is its session.

    Parameters
    ----------
    persons
        ``all``; ``01-12``, on whom methods are developed; or ``13-25``, who are kept from that.
    """
    if persons not in PERSONS:
        raise InputError(f"persons must be one of {', '.join(PERSONS)}, not {persons!r}")
    recordings = []
    for recording in passes_in(data_dir() / "kth-people", "d[1-4]"):
        if int(recording.label.removeprefix("person")) in PERSONS[persons]:
            recordings.append(replace(recording, session=recording.group[-2:]))
    return recordings
