"""What the names in a folder of frames say: which are its frames, their order, and their times."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil
from statistics import median_low

from motionbook.errors import UnusableRecording

_DECIMAL = r"\d+(?:[.,]\d+)?"
#: A time of day or a timecode. It carries at 60, so a leap in its digits is no gap.
_CLOCK = re.compile(r"(?<!\d)(?:\d\d?(?:([-_.:])\d\d\1|h\d\dm)[0-5]\d(?!\d)|20\d{6}\D?\d{6})")


@dataclass(frozen=True)
class Numbering:
    """A folder's frames in order, each with its slot: how many periods after the first it is due.

    `fps` is known if the names are seconds. `strays` are numbered images that are no frames.
    """

    names: list[str]
    slots: list[int]
    fps: float | None
    strays: list[str]

    @property
    def remarks(self) -> list[str]:
        """A line on any gaps, and one on any strays."""
        lines = []
        if missing := self.slots[-1] + 1 - len(self.slots):
            before = self.names[sum(slot == index for index, slot in enumerate(self.slots)) - 1]
            count = "1 frame is" if missing == 1 else f"{missing} frames are"
            lines.append(f"{count} missing, first after {before}, and the time is kept")
        if self.strays:
            more = f" and {len(self.strays) - 1} more" if self.strays[1:] else ""
            lines.append(f"{self.strays[0]}{more}: left out, as not named like the frames")
        return lines


@lru_cache(maxsize=4)
def numbering_of(images: tuple[str, ...]) -> Numbering:
    """The one series among the names of some images, which are given in natural order."""
    if not images:
        raise UnusableRecording("the folder holds no numbered images")
    names = _main_series(images)
    strays = sorted(set(images) - set(names))
    stems = [name.rpartition(".")[0] for name in names]
    clocks = {tuple(match[0] for match in _CLOCK.finditer(stem)) for stem in stems}
    if len(names) == 1 or (len(clocks) > 1 and all(clocks)):
        return Numbering(names, list(range(len(names))), None, strays)
    counter = _counter(stems)
    if not counter:
        raise _several(_parted(names))
    numbers, names = map(list, zip(*sorted(zip(counter, names))))
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    usual = median_low(steps)
    slots = [0, *accumulate(max(ceil(step / usual - 0.501), 1) for step in steps)]
    in_seconds = usual < 1 and int(numbers[-1]) > int(numbers[0])
    if in_seconds and slots[-1] > 4 * len(slots):  # cam1.001 and cam2.001 are no times
        raise _several(_parted(names))
    fps = round(slots[-1] / (numbers[-1] - numbers[0]), 2) if in_seconds else None
    return Numbering(names, slots, fps, strays)


def _main_series(images: Sequence[str]) -> list[str]:
    """The names that are alike up to their last number, if any others are mere strays."""
    series = defaultdict(list)
    for name in images:
        series[re.sub(_DECIMAL, "#", name.casefold()).rpartition("#")[0]].append(name)
    if len(series) > len(images) / 2:  # each has a word or a hash of its own
        return list(images)
    main, *others = sorted(series.values(), key=len, reverse=True)
    if rivals := [names for names in others if len(names) > max(2, len(main) / 20)]:
        raise _several([main, *rivals])
    return main


def _counter(stems: Sequence[str]) -> list[float]:
    """The first number that is different in every name, if there is one.

    ``0.04`` and ``0.2`` are decimals, but ``take1.9`` and ``take1.10`` are frames 9 and 10.
    """
    for fields in zip(*(re.findall(_DECIMAL, stem) for stem in stems)):
        fractions = [re.sub(r"^\d+\D?", "", field) for field in fields]
        counts = len(set(map(len, fractions))) > 1 and any(re.search(".0$", f) for f in fractions)
        texts = fractions if counts and all(fractions) else fields
        numbers = [int(t) if t.isdigit() else float(t.replace(",", ".")) for t in texts]
        if len(set(numbers)) == len(stems):
            return numbers
    return []


def _parted(names: Sequence[str]) -> list[list[str]]:
    """Names whose numbers repeat, by what is left of them without their most varied number."""
    pieces = [re.split(r"(\d+)", name) for name in names]
    varieties = [len(set(column)) for column in zip(*pieces)]
    at = max(range(1, len(varieties), 2), key=varieties.__getitem__)
    series = defaultdict(list)
    for name, piece in zip(names, pieces):
        series[(*piece[:at], *piece[at + 1 :])].append(name)
    return list(series.values())


def _several(series: Sequence[Sequence[str]]) -> UnusableRecording:
    firsts = ", ".join(names[0] for names in series[:4]) + ", ..." * (len(series) > 4)
    return UnusableRecording(
        f"the folder holds several series of images, which begin with {firsts}; "
        "keep one series in a folder, with a number for each frame"
    )
