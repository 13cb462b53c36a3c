"""The place: a village square or a hall, built from painted panels and seen in perspective."""

import cv2
import numpy as np

from motionbook.synthetic.camera import Camera
from motionbook.synthetic.costume import BRIGHTS, DARKS, Colour, pick

#: Texels in a metre.
DENSITY = 48

# fmt: off
PLASTERS = [(236, 230, 216), (228, 204, 156), (214, 168, 132), (196, 204, 208), (190, 178, 158)]
STONES = [(186, 176, 158), (172, 170, 166), (194, 170, 140)]
WOODS = [(186, 142, 94), (160, 116, 76), (202, 168, 120)]
LEAVES = [(62, 100, 48), (84, 116, 58), (96, 116, 80)]
HAZE = (206, 218, 232)
# fmt: on

Point = tuple[float, ...]
#: An RGBA texture, its top left corner, and the vectors along its top and down its left edge.
Panel = tuple[np.ndarray, Point, Point, Point]


def backdrop(rng: np.random.Generator, camera: Camera, wall: float, indoors: bool) -> np.ndarray:
    """The empty scene (H, W, 3) from a camera that faces buildings `wall` metres along +y."""
    fine = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]) @ camera.matrix
    ground = _floorboards(rng) if indoors else _flagstones(rng)
    image = cv2.warpPerspective(
        ground[..., :3].copy(),
        fine[:, [0, 1, 3]]
        @ np.array([[1, 0, -7 * DENSITY], [0, 1, -7 * DENSITY], [0, 0, DENSITY]]),
        (2 * camera.width, 2 * camera.height),
        borderMode=cv2.BORDER_REFLECT,
    )
    horizon = np.linalg.inv(fine[:, :3])[2]
    y, x = np.ogrid[: image.shape[0], : image.shape[1]]
    image[horizon[0] * x + horizon[2] > -horizon[1] * y] = HAZE
    for panel in (_hall if indoors else _village)(rng, wall) + _clutter(rng, wall):
        _paste(image, fine, panel)
    return cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)


def _paste(image: np.ndarray, projection: np.ndarray, panel: Panel) -> None:
    """Paint a panel over the image, in place, through the homography of its plane."""
    texture, corner, across, down = panel
    rows, columns = texture.shape[:2]
    plane = np.array([[*across, 0], [*down, 0], [*corner, 1]]).T / [columns - 1, rows - 1, 1]
    homography = projection @ plane
    corners = homography @ [[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]]
    if corners[2].min() < 0.2:  # It reaches behind the camera, so try each half of it.
        if columns > 16 and corners[2].max() > 0.2:
            half = np.divide(across, 2)
            for part, start in zip(np.array_split(texture, 2, axis=1), (corner, corner + half)):
                _paste(image, projection, (part, tuple(start), tuple(half), down))
        return
    pixels, size = corners[:2] / corners[2], image.shape[1::-1]
    left, top = (pixels.min(1) - 1).clip(0, size).astype(int)
    right, bottom = (pixels.max(1) + 2).clip(0, size).astype(int)
    if left < right and top < bottom:
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        seen = cv2.warpPerspective(texture, shift @ homography, (right - left, bottom - top))
        np.copyto(image[top:bottom, left:right], seen[..., :3], where=seen[..., 3:] > 240)


def _surface(rng: np.random.Generator, colour: Colour, width: float, height: float) -> np.ndarray:
    """An RGBA texture of one colour, mottled at several scales."""
    size = np.array([width * DENSITY, height * DENSITY]).astype(int)
    gain = np.ones(size[::-1], np.float32)
    for grain in (3, 10, 50):
        noise = 0.025 * rng.standard_normal(size[::-1] // grain + 2, np.float32)
        gain += cv2.resize(noise, size.tolist())
    channels = [cv2.convertScaleAbs(gain, alpha=value) for value in colour]
    return cv2.merge([*channels, np.full(gain.shape, 255, np.uint8)])


def _tint(texture: np.ndarray, gain: np.ndarray | float) -> np.ndarray:
    """A texture made lighter or darker by a number, or by an array (rows, columns)."""
    gains = np.broadcast_to(gain, texture.shape[:2]).astype(np.float32)
    return cv2.multiply(texture, cv2.merge([gains] * 3 + [np.ones_like(gains)]), dtype=cv2.CV_8U)


def _box(texture: np.ndarray, colour: Colour, x: float, z: float, w: float, h: float) -> None:
    """Paint an outlined rectangle, given in metres from the texture's bottom left corner."""
    box = [round(DENSITY * length) for length in (x, len(texture) / DENSITY - z - h, w, h)]
    cv2.rectangle(texture, box, (*colour, 255), cv2.FILLED)
    cv2.rectangle(texture, box, (*(0.7 * value for value in colour), 255))


def _flagstones(rng: np.random.Generator) -> np.ndarray:
    """Paving: the Voronoi cells of a jittered grid, each its own shade, with darker joints."""
    texture, pitch = _surface(rng, pick(rng, STONES), 14, 14), rng.uniform(0.4, 0.7) * DENSITY
    grid = np.mgrid[: len(texture) : pitch, : len(texture) : pitch].reshape(2, -1)
    seeds = (grid + rng.uniform(0, 0.8 * pitch, grid.shape)).astype(int) % len(texture)
    empty = np.ones(texture.shape[:2], np.uint8)
    empty[tuple(seeds)] = 0
    _, cells = cv2.distanceTransformWithLabels(empty, cv2.DIST_L2, 5)
    joints = (cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))
    return _tint(texture, rng.normal(1, 0.045, cells.max() + 1)[cells] - 0.2 * joints)


def _floorboards(rng: np.random.Generator) -> np.ndarray:
    """Staggered boards, each its own shade."""
    texture = _surface(rng, pick(rng, WOODS), 14, 14)
    y, x = np.indices(texture.shape[:2])
    board = x // 8
    length = (y + rng.integers(90, size=board.max() + 1)[board]) // 90
    shades = rng.normal(1, 0.06, (board.max() + 1, length.max() + 1))
    return _tint(texture, shades[board, length] - 0.12 * (x % 8 == 0))


def _facade(rng: np.random.Generator, width: float, height: float, plaster: Colour) -> np.ndarray:
    """A wall with a plinth, and storeys of doors and shuttered windows."""
    wall, paintwork = _surface(rng, plaster, width, height), pick(rng, DARKS[1:5] + BRIGHTS[2:4])
    plinth, bays = rng.uniform(0.3, 0.8), int(width / 2)
    for x in np.arange(0, width, 0.5):
        _box(wall, pick(rng, [(150, 140, 126)], 14), x, 0, 0.5, plinth)
    for z in np.arange(1, height - 1.5, 2.6):
        for x in (np.arange(bays) + 0.5) * width / bays:
            if z == 1 and rng.random() < 0.35:
                _box(wall, (222, 216, 204), x - 0.62, 0, 1.24, 2.25)
                for leaf in (x - 0.5, x):
                    _box(wall, paintwork, leaf, 0.05, 0.5, 2.08)
                continue
            _box(wall, paintwork, x - 0.72, z, 1.44, 1.2)
            _box(wall, (236, 234, 226), x - 0.42, z - 0.05, 0.84, 1.28)
            for pane in range(4):
                glass = pick(rng, [(64, 80, 98)], 16)
                _box(
                    wall,
                    glass,
                    x - 0.35 + 0.38 * (pane % 2),
                    z + 0.03 + 0.6 * (pane // 2),
                    0.32,
                    0.54,
                )
    return _tint(wall, np.interp(np.arange(len(wall)), [0, 0.5 * DENSITY], [0.65, 1])[:, None])


def _plant(rng: np.random.Generator, x: float, y: float, size: float, trunk: float) -> Panel:
    """A tree or bush: dabs of green, lighter towards the top, `size` across on a `trunk`."""
    side, leaf = int(size * DENSITY), np.array(pick(rng, LEAVES))
    texture = np.zeros((int((size + trunk) * DENSITY), side, 4), np.uint8)
    _box(texture, (104, 76, 56), size / 2 - 0.16, 0, 0.32, trunk + size / 2)
    radius, angle, shade = rng.uniform([0, 0, 0.6], [1, 2 * np.pi, 1.2], (int(170 * size), 3)).T
    spots = 0.5 + 0.44 * np.sqrt(radius) * np.array([np.cos(angle), np.sin(angle)])
    colours = np.outer(shade + 0.6 - 0.8 * spots[1], leaf)
    for spot, colour in zip((side * spots.T).astype(int).tolist(), colours.tolist()):
        cv2.circle(texture, spot, 2 + side // 36, (*colour, 255), -1)
    return texture, (x - size / 2, y, size + trunk), (size, 0, 0), (0, 0, -size - trunk)


def _sky(rng: np.random.Generator) -> Panel:
    """Sky and three ranges of hills, far away."""
    row, column = np.indices((160, 640))
    sky = np.array(pick(rng, [(120, 168, 226), (176, 194, 214)]))
    image = sky + (232 - sky) * row[..., None] / 160
    for level, colour in [(112, (150, 168, 190)), (128, (120, 146, 138)), (146, (104, 128, 88))]:
        waves = rng.uniform([0.01, 0], [0.07, 7], (4, 2))
        image[row > level + sum(3 * np.sin(k * column[0] + phase) for k, phase in waves)] = colour
    texture = cv2.cvtColor(image.astype(np.uint8), cv2.COLOR_RGB2RGBA)
    return texture, (-90, 45, 30), (180, 0, 0), (0, 0, -30)


def _village(rng: np.random.Generator, wall: float) -> list[Panel]:
    """A row of houses with tiled roofs, with trees in the gaps. Far panels come first."""
    sides, fronts, trees, x = [], [], [], rng.uniform(-20, -16)
    while x < 16:
        width, height = rng.uniform(4.2, 7.5), float(rng.choice([2.9, 3.2, 5.5]))
        y, plaster, gap = wall + rng.uniform(0, 0.8), pick(rng, PLASTERS), rng.uniform(0.3, 3)
        gable = _tint(_facade(rng, 4, height, plaster), 0.72)
        sides += [(gable, (end, y, height), (0, 4, 0), (0, 0, -height)) for end in (x, x + width)]
        roof = _surface(rng, pick(rng, [(176, 92, 62), (120, 112, 108)]), width, 2)
        roof = _tint(roof, 1 + 0.12 * np.sin(np.arange(roof.shape[1]) / 2))
        fronts += [
            (_facade(rng, width, height, plaster), (x, y, height), (width, 0, 0), (0, 0, -height)),
            (roof, (x - 0.3, y + 2, height + 1.1), (width + 0.6, 0, 0), (0, -2.3, -1.2)),
        ]
        trees.append(_plant(rng, x + width + gap / 2, y + 5, rng.uniform(3, 4.5), 1.2))
        x += width + gap
    return [_sky(rng), *trees, *sides, *fronts]


def _hall(rng: np.random.Generator, wall: float) -> list[Panel]:
    """A tall wall, hung with bunting."""
    texture = _facade(rng, 32, 3.5, plaster := pick(rng, PLASTERS))
    for x in range(0, texture.shape[1], 16):
        y = int(8 + 22 * abs(np.sin(x / 70)))
        flag = np.array([[x, y], [x + 13, y], [x + 6, y + 16]])
        cv2.fillConvexPoly(texture, flag, (*pick(rng, BRIGHTS), 255))
    above = _tint(_surface(rng, plaster, 4, 1), 0.65)
    return [
        (above, (-16, wall, 12), (32, 0, 0), (0, 0, -9)),
        (texture, (-16, wall, 3.5), (32, 0, 0), (0, 0, -3.5)),
    ]


def _clutter(rng: np.random.Generator, wall: float) -> list[Panel]:
    """Potted bushes and slatted chests along the foot of the wall."""
    panels: list[Panel] = []
    for x in np.arange(-12, 12, 1.7) + rng.uniform(-0.3, 0.3, 15):
        if rng.random() < 0.55:
            panels.append(_plant(rng, x, wall - 0.3, rng.uniform(0.7, 1.2), 0.25))
        elif rng.random() < 0.7:
            width, height = rng.uniform([0.6, 0.4], [1.1, 0.8])
            slats = _surface(rng, pick(rng, WOODS + BRIGHTS[2:4]), width, height)
            slats = _tint(slats, 1 - 0.4 * (np.arange(len(slats)) % 7 == 0)[:, None])
            corner, y = (x, wall - 0.5, height), wall - 0.5
            for end in (x, x + width):
                panels.append((_tint(slats, 0.55), (end, y, height), (0, 0.45, 0), (0, 0, -height)))
            panels.append((slats, corner, (width, 0, 0), (0, 0.45, 0)))
            panels.append((_tint(slats, 0.75), corner, (width, 0, 0), (0, 0, -height)))
    return panels
