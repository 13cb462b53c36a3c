"""``street-dances``: ten styles by the dancers of AIST++, rendered on generated bodies."""

from motionbook.datasets.recording import Recording
from motionbook.datasets.rendered import Rendered
from motionbook.datasets.takes import listed_takes, open_take
from motionbook.profiles import check_profile
from motionbook.synthetic.conditions import check_range, choose_classes
from motionbook.synthetic.mocap_scenes import MocapDance

#: Seconds, and the height of the 4:3 frame. The shortest take lasts 7 s.
SIZES = {"smoke": (3.0, 96), "quick": (6.5, 144), "paper": (6.5, 240)}
SMOKE_STYLES = "house,krump,lock"


def load(
    profile: str, seed: int, *, classes: int | str = "", camera_motion: float = 1.0
) -> list[Recording]:
    """One recording of each take, grouped by dancer. Its `truth` is its :class:`MocapDance`.

    `classes` keeps so many styles, or those named, as in ``"house,krump"``.
    """
    seconds, height = SIZES[check_profile(profile)]
    camera_motion = check_range("camera_motion", camera_motion, 0, 4)
    if profile == "smoke" and classes == "":
        classes = SMOKE_STYLES
    rows, recordings = listed_takes("street-dances"), []
    for label in choose_classes(list(rows), classes):
        for row in _a_few(rows[label]) if profile == "smoke" else rows[label]:
            dancer, piece, music = row["group"], row["choreography"], row["path"].split("_")[4]
            name = f"{label}/{dancer}-{music}-{piece}"
            take = open_take("street-dances", row)
            scene = MocapDance(take, (seed, name), seconds, height, camera_motion)
            recordings.append(
                Recording(name, Rendered(scene), label, dancer, truth=scene, choreography=piece)
            )
    return recordings


def _a_few(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Each dancer's first and last take."""
    first = {row["group"]: row for row in reversed(rows)}
    last = {row["group"]: row for row in rows}
    return [row for row in rows if row in (first[row["group"]], last[row["group"]])]
