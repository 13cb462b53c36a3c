"""All the walking clips of the KTH action set: 25 people, each filmed on four occasions."""

from dataclasses import replace

from motionbook.datasets.kth_walking import passes_in
from motionbook.datasets.recording import Recording
from motionbook.datasets.takes import listed_takes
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
    root, wanted = data_dir() / "kth-people", {f"person{k:02}" for k in PERSONS[persons]}
    passes = [recording for recording in passes_in(root, "d[1-4]") if recording.label in wanted]
    listed = {
        row["path"] for k, rows in listed_takes(root.name).items() if k in wanted for row in rows
    }
    if missing := listed - {f"{recording.group}_uncomp.avi" for recording in passes}:
        raise InputError(
            f"{root} lacks {len(missing)} of its {len(listed)} clips, such as {min(missing)}; "
            "run `motionbook data fetch kth-people`"
        )
    return [replace(recording, session=recording.group[-2:]) for recording in passes]
