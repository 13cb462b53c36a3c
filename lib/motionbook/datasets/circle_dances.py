"""``circle-dances``: 13 generated dances, with three performances of each."""

from motionbook.datasets.recording import Recording
from motionbook.datasets.soundtrack import WithSoundtrack
from motionbook.profiles import check_profile
from motionbook.support.storage import PROJECT
from motionbook.synthetic.choreography import read_choreography
from motionbook.synthetic.circle_dance import CircleDance
from motionbook.synthetic.conditions import check_range, choose_classes

CHOREOGRAPHIES = PROJECT / "data" / "choreographies"

#: Seconds, and the height of the 4:3 frame.
SIZES = {"smoke": (4.0, 96), "quick": (16.0, 144), "paper": (60.0, 240)}
SMOKE_DANCES = "berache,hasaposerviko,mill-wheel,pajduska"


def load(
    profile: str,
    seed: int,
    *,
    camera_motion: float = 1.0,
    skirts: float = 0.4,
    tempo_spread: float = 0.15,
    speed: float = 1.0,
    acceleration: float = 0.0,
    classes: int | str = "",
) -> list[Recording]:
    """The recordings, class by class. Each one's `truth` is its :class:`CircleDance`.

    That class describes the conditions. Each changes one thing, and leaves every other draw alone.
    `classes` keeps so many dances, or those named, as in ``"heron,magpie"``.
    """
    seconds, height = SIZES[check_profile(profile)]
    conditions = (
        check_range("camera_motion", camera_motion, 0, 4),
        check_range("skirts", skirts, 0, 1),
        check_range("tempo_spread", tempo_spread, 0, 0.6),
        check_range("speed", speed, 0.25, 3),
        check_range("acceleration", acceleration, 0, 2),
    )
    names = [path.stem for path in sorted(CHOREOGRAPHIES.glob("*.toml"))]
    if profile == "smoke" and classes == "":
        classes = SMOKE_DANCES
    recordings = []
    for label in choose_classes(names, classes):
        dance = read_choreography(CHOREOGRAPHIES / f"{label}.toml")
        for take in (1, 2, 3):
            name = f"{label}/{label}-{take}"
            scene = CircleDance(dance, (seed, name), seconds, height, *conditions)
            recordings.append(Recording(name, WithSoundtrack(scene), label, name, truth=scene))
    return recordings
