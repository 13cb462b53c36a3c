"""CASIA Gait Dataset A: real silhouettes of 20 people, four walks in each of three views."""

from motionbook.datasets.recording import Recording
from motionbook.errors import InputError
from motionbook.support.storage import data_dir
from motionbook.video.read import FrameFolder

VIEWS = (0, 45, 90)  # degrees from side-on
WALKS = 80  # in each view


def load(profile: str, seed: int, *, view: int | str = 0) -> list[Recording]:
    """The walks of one view, from folders named ``<person>/<view>_<walk>`` at any depth.

    Parameters
    ----------
    view
        0, 45, 90 or ``all``. A walk's view is its session, so ``cross-session`` holds out a view.
    """
    if view == "all":
        return [recording for each in VIEWS for recording in load(profile, seed, view=each)]
    if view not in VIEWS:
        raise InputError(f"casia-a's views are 0, 45, 90 and all, not {view!r}")
    root, prefix = data_dir() / "casia-a", f"{view:02.0f}"
    folders = sorted(path for path in root.rglob(f"{prefix}_[1-4]") if path.is_dir())
    if not folders:
        raise InputError(f"{root} holds no walks of view {view}, such as fyc/{prefix}_1")
    if len(folders) < WALKS:
        raise InputError(
            f"{root} holds {len(folders)} of the {WALKS} walks of view {view}; "
            "unpack the rest, or give its path to score it as a folder of your own"
        )
    names = [f"{folder.parent.name}/{folder.name}" for folder in folders]
    return [
        Recording(name, FrameFolder(folder), folder.parent.name, group=name, session=prefix)
        for name, folder in zip(names, folders)
    ]
