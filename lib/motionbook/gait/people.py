"""Follow each figure from frame to frame, so that two people never make one answer."""

from collections.abc import Sequence

import cv2
import numpy as np

from motionbook.errors import UnusableRecording, remark
from motionbook.gait.passes import FPS, SHORTEST_CYCLE, SMALLEST_WALKER, whole_frames
from motionbook.gait.silhouette import Silhouette

LONGEST_GAP = 4  # frames for which a figure may vanish and still be the same one
RIVAL = 0.6  # of the walker's height: a smaller figure is someone in the distance

SEVERAL = "several people are in view, and it is not plain which is the walker; film one at a time"

#: One figure's silhouettes, by the number of the frame.
Track = dict[int, Silhouette]


def gaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The room across and down between (N, 4) and (M, 4) boxes: (N, M, 2). Overlap is negative."""
    a, b = boxes[:, None], others[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.maximum(a[..., :2], b[..., :2]) - ends


def figures(silhouette: Silhouette) -> list[Silhouette]:
    """A frame's foreground as separate figures, largest first.

    Pieces that nearly touch are one figure: a head above a grey shirt, or a shadow by a shoe.
    """
    if silhouette.area < SMALLEST_WALKER:
        return []
    if cv2.connectedComponents(silhouette.crop)[0] == 2:
        return [silhouette]
    count, pieces, statistics, _ = cv2.connectedComponentsWithStats(silhouette.crop)
    boxes, areas = statistics[1:, :4], statistics[1:, 4]
    near = (gaps(boxes, boxes) < np.sqrt(areas.max()) * np.array([0.1, 1.2])).all(axis=-1)
    owner = np.append(-1, np.linalg.matrix_power(near, count).argmax(axis=1))[pieces]
    found = [silhouette.part(owner == each) for each in np.unique(owner[owner >= 0])]
    return sorted(found, key=lambda figure: -figure.area)


def tracks(walk: Sequence[Silhouette]) -> list[Track]:
    """Link each figure to the track whose latest box it overlaps most, or start a new track."""
    every: list[Track] = []
    recent: list[Track] = []
    for time, silhouette in enumerate(walk):
        recent = [track for track in recent if time - next(reversed(track)) <= LONGEST_GAP + 1]
        for figure in figures(silhouette):
            free = [track for track in recent if time not in track]
            boxes = np.reshape([next(reversed(track.values())).box for track in free], (-1, 4))
            shared = (-gaps(np.array([figure.box]), boxes)[0]).clip(0).prod(axis=-1)
            if shared.any():
                free[shared.argmax()][time] = figure
            else:
                every.append({time: figure})
                recent.append(every[-1])
    return every


def prominence(track: Track) -> tuple[bool, int]:
    """What makes a figure the walker: first that it stays for a cycle, and then that it is near."""
    return len(track) >= SHORTEST_CYCLE, sum(figure.area**2 for figure in track.values())


def clearest(ranked: Sequence[Track]) -> Track:
    """The first of tracks, by falling prominence, that is whole for a cycle and is not far off.

    So a spoilt crossing, as while the camera is being aimed, gives way to a good one.
    """
    near = (track for track in ranked if _height(track) > RIVAL * _height(ranked[0]))
    return next((t for t in near if len(whole_frames(_solid(t))) >= SHORTEST_CYCLE), ranked[0])


def _solid(track: Track) -> list[Silhouette]:
    """A track's figures, with any that is only a shadow left empty."""
    return [each if is_solid(each) else each.emptied() for each in track.values()]


def _height(track: Track) -> float:
    return float(np.median([figure.box[3] for figure in track.values()]))


def is_solid(figure: Silhouette) -> bool:
    """Whether a figure is more than a shadow."""
    return bool(figure.shade.sum() < 0.75 * figure.area)


def is_rival(figure: Silhouette, walker: Silhouette) -> bool:
    """Whether a figure could as well be the walker: it is nearly as large, and is no shadow."""
    is_large = figure.area > RIVAL**2 * walker.area and figure.box[3] > RIVAL * walker.box[3]
    return is_large and is_solid(figure) and not walker.is_cut


def is_a_pair(figure: Silhouette) -> bool:
    """Whether one figure is two people abreast: two tall trunks, with low ground between them."""
    columns = (figure.crop > figure.shade).sum(axis=0)
    height = columns.max()
    trunks = np.flatnonzero(columns > RIVAL * height)
    if len(trunks) < 2 or figure.is_cut:
        return False
    split = np.diff(trunks).argmax() + 1
    between = columns[trunks[split - 1] : trunks[split]]
    narrower, wider = sorted([split, len(trunks) - split])
    are_upright = height / 20 < narrower and wider < height  # unlike the two ends of a long shadow
    return bool(are_upright and len(between) > height / 5 and between.min() < height / 4)


def lone_walker(walk: Sequence[Silhouette]) -> list[Silhouette]:
    """The walk with only its chief figure left in it, and that figure's short gaps bridged.

    It is refused if other figures of a like size share the picture for half a second.
    """
    alone = [silhouette.emptied() for silhouette in walk]
    found = sorted(tracks(walk), key=prominence, reverse=True)
    if not found:
        return alone
    walker = clearest(found)
    others = [track for track in found if track is not walker]
    crowded = {
        time
        for track in others
        for time, figure in track.items()
        if time in walker and is_rival(figure, walker[time])
    }
    crowded |= {time for time, figure in walker.items() if is_a_pair(figure)}
    if len(crowded) >= FPS // 2:
        raise UnusableRecording(SEVERAL)
    if others and prominence(others[0]) > (True, prominence(walker)[1] / 3):
        remark("figures cross the picture more than once, and only the clearest crossing was used")
    for time in range(min(walker), max(walker) + 1):
        alone[time] = walker.get(time, alone[time - 1])
    return alone
