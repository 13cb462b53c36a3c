"""The named methods. A new one needs a module with a factory, and a line here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """Where a method's ``factory(profile)`` is, what it recognises, its origin, and its use."""

    factory: str
    subject: str
    origin: str
    suits: str = ""


PAPER, BEYOND, CONTROL = "from the paper", "not from the papers", "control"

METHODS = {
    "dt-sum": Entry(
        "motionbook.methods.trajectories:dt_sum",
        "dance",
        PAPER,
        "Dense trajectories in a bag of words: a sound baseline for any action, with any camera.",
    ),
    "dt-concat": Entry(
        "motionbook.methods.trajectories:dt_concat",
        "dance",
        PAPER,
        "dt-sum with one kernel on all five histograms. It scores much the same.",
    ),
    "streaklines": Entry(
        "motionbook.methods.streaklines:streaklines",
        "dance",
        PAPER,
        "Lines of particles in the flow. For study: camera motion misleads it.",
    ),
    "lds": Entry(
        "motionbook.methods.systems:lds",
        "dance",
        PAPER,
        "Dynamic systems of pixels. For study: it suits moving textures better than people.",
    ),
    "lds-dt": Entry(
        "motionbook.methods.systems:lds_dt",
        "dance",
        PAPER,
        "Dynamic systems of trajectory words. It needs clips of several seconds.",
    ),
    "single-frame": Entry(
        "motionbook.methods.single_frame:single_frame",
        "dance",
        CONTROL,
        "Sees no motion. What it scores, the place or the pose gave away.",
    ),
    "idt-bow": Entry(
        "motionbook.methods.improved:idt_bow",
        "dance",
        BEYOND,
        "dt-sum with the camera's motion removed.",
    ),
    "dt-fisher": Entry(
        "motionbook.methods.improved:dt_fisher",
        "dance",
        BEYOND,
        "Plain trajectories as Fisher vectors.",
    ),
    "idt-fisher": Entry(
        "motionbook.methods.improved:idt_fisher",
        "dance",
        BEYOND,
        "Improved trajectories as Fisher vectors: actions filmed with a moving camera.",
    ),
    "rhythm": Entry(
        "motionbook.methods.rhythm:rhythm",
        "dance",
        BEYOND,
        "A pattern of steps that repeats, at any tempo, in clips of 8 seconds or more.",
    ),
    "rhythm-audio": Entry(
        "motionbook.methods.rhythm:rhythm_audio",
        "dance",
        BEYOND,
        "rhythm, with the meter of a drum on the sound track.",
    ),
    "dancer": Entry(
        "motionbook.methods.dancer:dancer",
        "dance",
        BEYOND,
        "Any dance or action: it learns how far to trust trajectories, speeds and rhythm.",
    ),
    "xclip": Entry(
        "motionbook.methods.xclip:xclip",
        "dance",
        BEYOND,
        "A trained network, for classes that differ in pose or place. It needs the xclip extra.",
    ),
    "gei-tilt": Entry(
        "motionbook.methods.gait:gei_tilt",
        "gait",
        PAPER,
        "The shadow paper with our repairs: a walker and a sun shadow, seen from above.",
    ),
    "gei-paper": Entry(
        "motionbook.methods.gait:gei_paper",
        "gait",
        PAPER,
        "The shadow paper as written, on a median background. It shows what our repairs gain.",
    ),
    "gei-raw": Entry(
        "motionbook.methods.gait:gei_raw",
        "gait",
        PAPER,
        "Shadows as the camera sees them. It shows what normalising them gains.",
    ),
    "gait-stripes": Entry(
        "motionbook.methods.gait:gait_stripes",
        "gait",
        PAPER,
        "The earlier method for shadows that the paper compares with.",
    ),
    "body-gei": Entry(
        "motionbook.methods.gait:body_gei",
        "gait",
        PAPER,
        "The body's energy image, from video or silhouettes, seen from one viewpoint.",
    ),
    "gei-deskew": Entry(
        "motionbook.methods.gait:gei_deskew",
        "gait",
        BEYOND,
        "A sun shadow that falls to either side of the path, sheared upright.",
    ),
    "gei-homography": Entry(
        "motionbook.methods.gait:gei_homography",
        "gait",
        BEYOND,
        "gei-deskew with perspective too, for walks of several cycles.",
    ),
    "walker": Entry(
        "motionbook.methods.walker:walker",
        "gait",
        BEYOND,
        "Our best for real walkers, from video or silhouettes, side-on or head-on, with no sun.",
    ),
    "background-only": Entry(
        "motionbook.methods.walker:background_only",
        "gait",
        CONTROL,
        "It sees the empty scene alone, so what it scores, the place gave away.",
    ),
}


#: The control that shows what the place or the pose gives away, for each subject.
CONTROLS = {"dance": "single-frame", "gait": "background-only"}


def is_named(name: str) -> bool:
    """Whether a method is ours: one of :data:`METHODS`, or several of them joined by ``+``."""
    return all(member in METHODS for member in name.split("+"))


def entry_of(name: str) -> Entry:
    """What is known of any method by its name, a fused one or a user's own included."""
    if name in METHODS:
        return METHODS[name]
    subjects = {METHODS[each].subject for each in name.split("+") if each in METHODS}
    subject = "gait" if "gait" in subjects else "dance"
    return Entry("", subject, BEYOND if is_named(name) else "your own")
