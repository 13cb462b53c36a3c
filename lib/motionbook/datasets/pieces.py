"""Clips whose names say that they were cut from one source, and so belong in one group."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from motionbook.datasets.table import comparable

_CLOCK = r"0?[0-4][.:_h-][0-5]\d[.:_m-][0-5]\d(?:[.,_s]\d*)?|\d\d?[:m][0-5]\ds?"
_SECONDS = r"\d+\.\d+s?|\d+s"
_STYLES = [
    r"(v_.+_g\d+)_c\d+",  # UCF101
    rf"(.+?)[-_ @(\[]+(?:{_CLOCK})(?:[-_ ]|to)+(?:{_CLOCK})(?!\d)",  # LosslessCut
    rf"(.+?)[-_ @(\[]+(?:{_SECONDS}|\d+)(?:[-_ ]|to)+(?:{_SECONDS})(?![^\W_])",
    r"(.+?)[-_ .]+(?:scene|seg|segment)[-_ ]?\d+",  # PySceneDetect
]
_PIECE = re.compile("|".join(_STYLES))
#: Kinetics writes whole seconds. So might any two numbers, which must therefore fit as ranges.
_TWO_NUMBERS = re.compile(r"(.+?)[-_ @]+(\d{1,6})[-_](\d{1,6})")
_SUFFIX = re.compile(r"( \(\d+\))?(\.[a-z]\w+|\.3g[2p])?$")


def sources_of(names: Iterable[str]) -> dict[str, str]:
    """The source of each name that shares one with another. The uncut film counts, if it is there.

    A source may have pieces in several folders, unless two folders have a piece of the same name.
    """
    stems = {name: _SUFFIX.sub("", comparable(name.rpartition("/")[2]), count=1) for name in names}
    cut_from = _by_ranges(set(stems.values()))
    for stem in stems.values():
        if piece := _PIECE.match(stem):
            cut_from[stem] = next(filter(None, piece.groups()))
    places = Counter(stem for stem, _ in {(stems[n], n.rpartition("/")[0]) for n in stems})
    namesakes = {source for stem, source in cut_from.items() if places[stem] > 1}
    known, sources = set(cut_from.values()), {}
    for name, stem in stems.items():
        if (source := cut_from.get(stem, stem)) in known:
            folder = name[: name.rfind("/") + 1]
            sources[name] = folder + source if source in namesakes else source
    pieces = Counter(sources.values())
    return {name: source for name, source in sources.items() if pieces[source] > 1}


def _by_ranges(stems: Iterable[str]) -> dict[str, str]:
    """The source of stems that end in a start and an end, in whole seconds or frames."""
    ranges = defaultdict(list)
    for match in filter(None, map(_TWO_NUMBERS.fullmatch, stems)):
        if not re.search(r"(?<!\d)(19|20)\d\d$", match[1]):  # or they are a month and a day
            ranges[match[1]].append((int(match[2]), int(match[3]), match[0]))
    return {stem: s for s, each in ranges.items() if _are_ranges(each) for _, _, stem in each}


def _are_ranges(found: Sequence[tuple[int, int, str]]) -> bool:
    """Not so ``walk_1_2``, a person and a take; nor ``vid_240501_130000``, a day and an hour."""
    in_step = all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(sorted(found)))
    padded = all(re.search(r"_0\d{5}_0\d{5}$", stem) for _, _, stem in found)
    return all(1 < end - start < 10_000 for start, end, _ in found) and (in_step or padded)
