"""The shadow paper's method, its three comparisons and two successors, assembled from ``gait``."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from motionbook.gait.body import heading, whole_bodies
from motionbook.gait.classify import FisherCentroids, NearestNeighbour
from motionbook.gait.cycles import check_length, end_cycles
from motionbook.gait.deskew import deskew, self_calibrate
from motionbook.gait.energy import align, gait_energy_image
from motionbook.gait.foreground import BACKGROUNDS, background_samples
from motionbook.gait.ground import whole_shadows
from motionbook.gait.normalise import FLIP, face_right, level, rotate_upright, tilt_view
from motionbook.gait.passes import FPS, any_pass, longest_pass, whole_frames
from motionbook.gait.people import lone_walker
from motionbook.gait.segment import segment, steadied
from motionbook.gait.silhouette import Silhouette, pack, unpack
from motionbook.gait.split import (
    FEET_FINDERS,
    SPLITS,
    check_walk,
    chosen_split,
    feet_line,
    find_bodies,
    find_shadows,
    split_any_way,
    split_below,
)  # fmt: skip
from motionbook.gait.stripes import harmonic_amplitudes, stripe_lengths
from motionbook.gait.texture import gait_texture_image
from motionbook.methods.extractor import Extractor
from motionbook.methods.frames import RESTORE
from motionbook.methods.gait_panels import cycle_panels, frame_at, parts_panel, telling_moment
from motionbook.methods.method import Method
from motionbook.methods.panels import Panel
from motionbook.profiles import check_profile
from motionbook.support.settings import Setting, setting
from motionbook.support.sharing import once
from motionbook.video.base import Video
from motionbook.video.conform import conform

#: The shorter side of a frame, in pixels. Larger recordings are shrunk to it.
LARGEST_SIDE = {"smoke": 180, "quick": 360, "paper": 720}
NORMALISATIONS = (
    "none", "rotation", "tilt", "tilt-affine", "tilt-unstarted", "deskew", "homography",
)  # fmt: skip

Walk = Sequence[Silhouette]

STUDIO = Setting(
    "Whether to assume, as the paper does, a fixed camera, one walker and sharp shadows. It turns "
    "off registration, the mending of outlines, and the checks on people and shadows."
)
SPLIT = Setting(
    "Where body and shadow are parted: ``below`` the feet line, as in the paper; ``any`` way that "
    "the shadow falls; or ``auto``, which is ``below`` unless it falls behind the body.",
    choices=SPLITS,
)
NORMALISATION = Setting(
    "``tilt`` is projective and starts from the feet line. ``tilt-unstarted`` starts from the "
    "frame's own axes, and ``tilt-affine`` leaves perspective. ``rotation`` only turns each cycle "
    "upright, and ``none`` only flips it. ``deskew`` and ``homography`` use moments.",
    choices=NORMALISATIONS,
)


@dataclass(frozen=True)
class Segment(Extractor[Video]):
    """Video to packed silhouettes. Every gait method starts here, so they share its cache."""

    side: int = setting(
        360, "The shorter side, in pixels, that larger frames are shrunk to.", 16, 4320
    )
    background: str = setting(
        "median",
        "``median`` guards against someone who waits, and ``robust-pca`` is the paper's.",
        choices=BACKGROUNDS,
    )
    studio: bool = STUDIO(False)
    restore: bool = RESTORE(True)

    def __call__(self, video: Video) -> np.ndarray:
        return pack(segment(self.frames(video), self.background, self.studio))

    def frames(self, video: Video) -> Video:
        """The video at the working size and rate."""
        return conform(
            video, self.side, FPS, enlarge=False, bars=not self.studio, restore=self.restore
        )

    def watch(self, video: Video) -> Generator[Panel, None, tuple[Walk, Iterable[np.ndarray]]]:
        """Yield a frame and its foreground. Return the silhouettes, and the frames they fit."""
        frames: Iterable[np.ndarray] = self.frames(video)
        samples = background_samples(frames, self.background)
        yield Panel("Frame", samples[len(samples) // 2])
        walk = unpack(self(video))
        if not self.studio:
            frames = steadied(frames, samples)
        time = telling_moment(walk)
        yield parts_panel(frame_at(frames, time), {"foreground": walk[time]})
        return walk, frames


def walk_of(packed: np.ndarray) -> Walk:
    """The silhouettes. Every method gets the same objects, and so can share the steps below."""
    return once(_unpacked, packed.tobytes())


def _unpacked(packed: bytes) -> Walk:
    return unpack(np.frombuffer(packed, np.uint8))


def one_pass(walk: Walk, studio: bool = False) -> Walk:
    """The stretch of a recording in which one person walks one way."""
    return longest_pass(walk) if studio else any_pass(once(lone_walker, tuple(walk)))


def pass_shadows(walk: Walk, feet: str, split: str, studio: bool) -> tuple[Walk, np.ndarray]:
    """The whole shadows of the longest pass, and the view that stands them on the feet line."""
    figures = one_pass(walk, studio)
    found, line = find_shadows(figures, feet, split)
    shadows = whole_frames(found) if studio else whole_shadows(figures, found, line)
    check_length(shadows)
    return shadows, face_right(shadows, level(line, shadows))


def pass_bodies(walk: Walk, split: str, studio: bool) -> Walk:
    """The whole bodies of the longest pass."""
    figures = one_pass(walk, studio)
    return whole_frames(find_bodies(figures, split)) if studio else whole_bodies(figures, split)


@dataclass(frozen=True)
class ShadowEnergy(Extractor[np.ndarray]):
    """Packed silhouettes to the shadow's GEI in the first and the last cycle: (2, 64, 48)."""

    feet: str = setting(
        "planted",
        "The feet finder. ``contour`` is the paper's, and ``peak`` its baseline.",
        choices=FEET_FINDERS,
    )
    split: str = SPLIT("auto")
    normalisation: str = NORMALISATION("tilt")
    normalise_width: bool = setting(
        True, "Whether to bring every cycle to one ratio of width to height."
    )
    studio: bool = STUDIO(False)

    view_count: ClassVar[int] = 2

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        return np.array([gait_energy_image(cycle) for cycle in self.cycles(walk_of(packed))])

    def cycles(self, walk: Walk) -> list[np.ndarray]:
        """The first and the last cycle's normalised silhouettes, each (N, 64, 48)."""
        shadows, levelled = self.shadows(walk)
        cycles = end_cycles(shadows, levelled)
        views = self.views(shadows, cycles, levelled)
        return [align(cycle, view, self.normalise_width) for cycle, view in zip(cycles, views)]

    def shadows(self, walk: Walk) -> tuple[Walk, np.ndarray]:
        """:func:`pass_shadows`, with these settings."""
        return once(pass_shadows, tuple(walk), self.feet, self.split, self.studio)

    def views(self, shadows: Walk, cycles: list[Walk], levelled: np.ndarray) -> list[np.ndarray]:
        """The homography that normalises each cycle."""
        # The paper knows no better start than to flip a shadow that hangs down the picture.
        flipped = face_right(shadows, FLIP if levelled[1, 1] < 0 else np.eye(3))
        match self.normalisation:
            case "rotation":
                return [rotate_upright(cycle, flipped) for cycle in cycles]
            case "deskew":
                return [deskew(cycle, levelled) for cycle in cycles]
            case "homography":
                view = self_calibrate(shadows, levelled, len(cycles[0]))
            case "none":
                view = flipped
            case kind:
                start = flipped if kind == "tilt-unstarted" else levelled
                view = tilt_view(gait_texture_image(shadows), start, kind != "tilt-affine")
        return [view] * len(cycles)

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """The frame, its foreground, body and shadow at the feet line, and the energy images."""
        walk, frames = yield from earlier[0].watch(video)
        figures = one_pass(walk, self.studio)
        check_walk(figures)
        line, time = feet_line(figures, self.feet), telling_moment(figures)
        any_way = chosen_split(figures, line, self.split) == "any"
        bodies, shadows = (split_any_way if any_way else split_below)(figures, line)
        parts = {"body": bodies[time], "shadow": shadows[time]}
        yield parts_panel(frame_at(frames, figures[time].time), parts, line)
        yield from cycle_panels(map(gait_energy_image, self.cycles(walk)))


@dataclass(frozen=True)
class ShadowStripes(ShadowEnergy):
    """Packed silhouettes to the harmonics of the shadow's stripes in the same two cycles."""

    normalisation: str = NORMALISATION("none")

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        cycles = self.cycles(walk_of(packed))
        return np.array([harmonic_amplitudes(stripe_lengths(cycle)) for cycle in cycles])


@dataclass(frozen=True)
class BodyEnergy(Extractor[np.ndarray]):
    """Packed silhouettes to the body's GEI in the first and the last cycle: (2, 64, 48)."""

    split: str = SPLIT("any")
    upright: bool = setting(
        False, "Whether each cycle is deskewed and brought to one width, as a shadow's is."
    )
    studio: bool = STUDIO(False)

    view_count: ClassVar[int] = 2

    def __call__(self, packed: np.ndarray) -> np.ndarray:
        return np.array([gait_energy_image(cycle) for cycle in self.cycles(walk_of(packed))])

    def bodies(self, walk: Walk) -> Walk:
        """:func:`pass_bodies`, with these settings."""
        return once(pass_bodies, tuple(walk), self.split, self.studio)

    def cycles(self, walk: Walk) -> list[np.ndarray]:
        """The first and the last cycle's aligned silhouettes, each (N, 64, 48)."""
        bodies = self.bodies(walk)
        cycles = end_cycles(bodies, np.eye(3))
        view = face_right(bodies, np.eye(3)) if self.studio else np.diag([heading(bodies), 1.0, 1])
        return [align(c, deskew(c, view) if self.upright else view, self.upright) for c in cycles]

    def show(self, video: Video, *earlier: Any) -> Iterator[Panel]:
        """The frame, its foreground, the body, and the energy images."""
        walk, frames = yield from earlier[0].watch(video)
        bodies = self.bodies(walk)
        check_length(bodies)
        body = bodies[len(bodies) // 2]
        yield parts_panel(frame_at(frames, body.time), {"body": body})
        yield from cycle_panels(map(gait_energy_image, self.cycles(walk)))


def first_stage(profile: str) -> Segment:
    """The stage that every gait method begins with, at a profile's size."""
    return Segment(LARGEST_SIDE[check_profile(profile)])


def gei_tilt(profile: str) -> Method:
    """The paper's method with four repairs, on silhouettes that are made to stand real footage."""
    return Method((first_stage(profile), ShadowEnergy()), FisherCentroids())


def gei_paper(profile: str) -> Method:
    """The paper as written, but for a temporal median in place of its slower robust PCA.

    Feet come from the lower contour, TILT has no start, widths are left alone, and the LDA is
    plain, on 95% of the variance. ``background="robust-pca"`` gives the paper's own background.
    """
    return gei_tilt(profile).with_settings(
        studio=True, feet="contour", split="below", normalisation="tilt-unstarted",
        normalise_width=False, variance=0.95, shrinkage=0.0,
    )  # fmt: skip


def gei_raw(profile: str) -> Method:
    """``gei-tilt`` without TILT: the shadow as the camera sees it."""
    return gei_tilt(profile).with_settings(normalisation="none")


def gait_stripes(profile: str) -> Method:
    """The earlier method that the paper compares with; as there, shadows are not normalised."""
    return Method((first_stage(profile), ShadowStripes()), NearestNeighbour())


def body_gei(profile: str) -> Method:
    """The ordinary gait energy image, of the body. It needs no shadow."""
    return Method((first_stage(profile), BodyEnergy()), FisherCentroids())


def gei_deskew(profile: str) -> Method:
    """Not from the paper: shear each cycle upright, wherever the shadow falls."""
    return gei_tilt(profile).with_settings(split="any", normalisation="deskew")


def gei_homography(profile: str) -> Method:
    """Not from the paper: one homography from the paths of feet and head, for any shadow."""
    return gei_tilt(profile).with_settings(split="any", normalisation="homography")
