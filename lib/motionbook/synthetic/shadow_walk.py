"""The scene of ``shadow-walks``: one person and their shadow, seen by a raised camera."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from motionbook.synthetic.backdrop import backdrop
from motionbook.synthetic.body import dress
from motionbook.synthetic.camera import Camera, wander
from motionbook.synthetic.conditions import Seed, stream
from motionbook.synthetic.costume import Costume
from motionbook.synthetic.render import Layers, Sun, composite, draw, masks, sense
from motionbook.synthetic.skeleton import UP, Build, facing
from motionbook.synthetic.walking import Gait, walk

#: The tallest walker's height, in metres.
TALLEST = 1.95

#: How far a swaying camera rolls, in degrees for each pixel of its sway.
ROLL = 0.05


@dataclass(frozen=True)
class Site:
    """A path along the x axis in front of some houses, with its camera and its range of suns.

    Angles are in degrees. A bearing of 0 is square to the path on the camera's side, 90 is along
    the path to the camera's right, and 180 is towards the houses.

    Attributes
    ----------
    height
        Of the 16:9 frame, in pixels.
    length, camera_height
        In metres. The camera stands a path's length from its middle, or back from long shadows.
    direction
        The camera's bearing: at 0 people cross the picture, and near 90 they walk at the camera.
    sun_azimuth, sun_elevation
        The bearing along which shadows point, and the sun's height above the horizon.
    sun_spread
        A walk's azimuth is drawn within this of `sun_azimuth`, and its elevation within a third.
    camera_motion
        The camera's sway, across and up, as a standard deviation in pixels. It rolls a little too.
    """

    seed: int
    height: int
    length: float
    camera_height: float
    direction: float
    sun_azimuth: float
    sun_elevation: float
    sun_spread: float
    camera_motion: float = 0.0

    def sun(self, across: float, up: float, darkness: float = 0.5) -> Sun:
        """The sun at a point of its range, which runs from -1 to 1 in each direction."""
        azimuth = self.sun_azimuth + across * self.sun_spread
        elevation = np.clip(self.sun_elevation + up * self.sun_spread / 3, 15, 89)
        return Sun(float(np.radians(azimuth - 90)), float(np.radians(elevation)), darkness)

    def extent(self) -> np.ndarray:
        """Points (N, 3) that enclose every walker and every shadow."""
        reach = self.length / 2 + 0.55
        feet = np.array([[x, y, 0] for x in (-reach, reach) for y in (-0.4, 0.4)])
        heads = feet * [(reach - 0.2) / reach, 0.8, 0] + TALLEST * UP
        tips = [self.sun(across, -1).shadow_of(heads) for across in np.linspace(-1, 1, 5)]
        return np.concatenate([feet, heads, *tips])

    def camera(self) -> Camera:
        """Zoomed so that walker and shadow are always wholly in view."""
        bearing = facing(np.radians(self.direction - 90))
        x, y, _ = (max(self.length, (self.extent() @ bearing).max() + 3.2) * bearing).tolist()
        camera = Camera((x, y, self.camera_height), 16 * self.height // 9, self.height, self.height)
        return camera.framing(self.extent(), margin=0.01)

    def wide_camera(self) -> Camera:
        """The same camera, with a frame large enough for all that it sees as it sways."""
        camera, extra = self.camera(), 2 * round(5 * self.camera_motion)
        return replace(camera, width=camera.width + extra, height=camera.height + extra)


@lru_cache(maxsize=4)
def empty_scene(site: Site) -> np.ndarray:
    """The site (H, W, 3) with nobody there. The houses stand just clear of the shadows."""
    wall = site.extent()[:, 1].max() + 1.1
    scenery = stream((site.seed, "site"), "scenery")
    image = backdrop(scenery, site.wide_camera(), wall, indoors=False)
    image.flags.writeable = False
    return image


@dataclass(frozen=True)
class WalkScene(ABC):
    """One walk at a site: its frames, and the true masks and geometry that are kept for scoring.

    Attributes
    ----------
    heading, offset
        The walk's direction in radians from +x, and the y at which it crosses the y axis.
    """

    site: Site
    seed: Seed
    build: Build
    costume: Costume
    sun: Sun
    heading: float
    offset: float

    @abstractmethod
    def motion(self) -> np.ndarray:
        """Joints (T, 17, 3) of the walk along +x, with its middle at the origin."""

    @property
    def fps(self) -> float:
        return 25.0

    @property
    def camera(self) -> Camera:
        """The camera at rest, which the geometry below belongs to."""
        return self.site.camera()

    @property
    def ground(self) -> np.ndarray:
        """The (3, 3) homography from (x, y, 1) on the ground, in metres, to pixels."""
        return self.camera.ground

    @property
    def feet_line(self) -> np.ndarray:
        """The pixels (2, 2) of the start and the end of the line that the feet straddle."""
        half = self.site.length / 2
        return self.camera.project(self._place(np.array([[-half, 0, 0], [half, 0, 0]])))

    @property
    def upright(self) -> np.ndarray:
        """The homography from a shadow's pixels to metres (along the walk, up the body)."""
        origin, ahead = self._place(np.array([[0, 0, 0], [1, 0, 0]]))
        plane = np.column_stack([ahead - origin, self.sun.shadow_of(UP), origin + UP])
        return np.linalg.inv(self.ground @ plane)

    def _place(self, points: np.ndarray) -> np.ndarray:
        axes = [*facing(self.heading + np.array([0, np.pi / 2])), UP]
        return points @ np.array(axes) + [0, self.offset, 0]

    def joints(self) -> np.ndarray:
        """The walker's joints (T, 17, 3) in the world."""
        return self._place(self.motion())

    def cameras(self, frames: int) -> list[Camera]:
        """The camera in each frame. It turns about its centre, in a slow sway with some tremor."""
        rest, rng, amount = self.camera, stream(self.seed, "camera"), self.site.camera_motion
        if not amount:
            return [rest] * frames
        sway = [
            0.99 * wander(rng, frames, 0.5 * self.fps) + 0.14 * wander(rng, frames, 0.07 * self.fps)
            for _ in range(3)
        ]
        angles = amount * np.transpose(sway) * [1 / rest.focal, 1 / rest.focal, np.radians(ROLL)]
        return [replace(rest, pan=rest.pan + p, tilt=rest.tilt + t, roll=r) for p, t, r in angles]

    def _layers(self) -> Iterator[tuple[Layers, Camera]]:
        figure = dress(self.joints(), self.build, self.costume, self.fps)
        for frame, camera in enumerate(self.cameras(len(figure.rings))):
            yield draw(figure, frame, camera, self.sun), camera

    def masks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each frame's body and visible shadow, as boolean (H, W) arrays."""
        return (masks(layers, camera) for layers, camera in self._layers())

    def frames(self) -> Iterator[np.ndarray]:
        """Yield (H, W, 3) RGB frames."""
        scene, to_rays = (
            empty_scene(self.site),
            np.linalg.inv(self.site.wide_camera().matrix[:, :3]),
        )

        def behind(camera: Camera) -> np.ndarray:
            if not self.site.camera_motion:
                return scene
            turn, size = camera.matrix[:, :3] @ to_rays, (camera.width, camera.height)
            return cv2.warpPerspective(scene, turn, size, borderMode=cv2.BORDER_REFLECT)

        images = (composite(behind(camera), layers, self.sun) for layers, camera in self._layers())
        return sense(stream(self.seed, "sensor"), images)


@dataclass(frozen=True)
class ShadowWalk(WalkScene):
    """A walk with a generated gait."""

    gait: Gait

    @property
    def cycle_length(self) -> float:
        """Frames in one cycle of two steps."""
        return 2 * self.fps / self.gait.cadence

    def motion(self) -> np.ndarray:
        return walk(stream(self.seed, "steps"), self.gait, self.build, self.site.length, self.fps)


def draw_sun(rng: np.random.Generator, site: Site) -> Sun:
    """A sun from the site's range, with shadows from faint to deep."""
    return site.sun(*rng.uniform([-1, -1, 0.38], [1, 1, 0.58]).tolist())


def draw_path(rng: np.random.Generator, both_ways: bool) -> tuple[float, float]:
    """A walk's heading and offset: near the site's path, one way along it or the other."""
    back, turn, offset = rng.uniform([0, -0.025, -0.08], [1, 0.025, 0.08]).tolist()
    return turn + np.pi * (both_ways and back < 0.5), offset
