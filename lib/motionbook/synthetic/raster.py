"""The renderer's inner loops: rings to vertices, and triangles to pixels."""

import numpy as np

from motionbook.support.compiled import inlined, kernel

#: Vertices round a ring, and samples along each side of a pixel.
FACETS, SAMPLES = 8, 2

#: Triangles nearer to the camera than this, in metres, are left out.
NEAR = 0.2

#: Beyond any pixel. Fast arithmetic has no infinity.
FAR = 1e9


@kernel(fastmath=True)
def ring_vertices(rings: np.ndarray) -> np.ndarray:
    """Points (R, FACETS + 1, 3) round each ring (R, 3, 3), from the back to the back again."""
    vertices = np.empty((len(rings), FACETS + 1, 3))
    for k in range(FACETS + 1):
        angle = 2 * np.pi * (k % FACETS) / FACETS - np.pi
        sin, cos = np.sin(angle), np.cos(angle)
        for r in range(len(rings)):
            for i in range(3):
                vertices[r, k, i] = rings[r, 0, i] + sin * rings[r, 1, i] + cos * rings[r, 2, i]
    return vertices


@kernel(fastmath=True)
def project(vertices: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex as (x, y, depth) under a (3, 4) projection, and their bounds (2, 2) in x, y."""
    image = np.empty_like(vertices)
    bounds = np.array([[FAR, FAR], [-FAR, -FAR]])
    for r in range(len(vertices)):
        for k in range(FACETS + 1):
            x, y, z = vertices[r, k, 0], vertices[r, k, 1], vertices[r, k, 2]
            for i in range(3):
                image[r, k, i] = (
                    matrix[i, 0] * x + matrix[i, 1] * y + matrix[i, 2] * z + matrix[i, 3]
                )
            for i in range(2):
                image[r, k, i] /= max(image[r, k, 2], NEAR)
                bounds[0, i] = min(bounds[0, i], image[r, k, i])
                bounds[1, i] = max(bounds[1, i], image[r, k, i])
    return image, bounds


@kernel(fastmath=True)
def illuminate(
    vertices: np.ndarray, joined: np.ndarray, sun: np.ndarray, fill: np.ndarray
) -> np.ndarray:
    """Brightness (R, FACETS + 1): light from the sky, and Lambert's law for `sun` and `fill`."""
    brightness, v = np.empty(vertices.shape[:2]), vertices
    for r in range(len(v)):
        below, above = r - (r > 0 and joined[r - 1]), r + joined[r]
        for k in range(FACETS + 1):
            left, right = (k + FACETS - 1) % FACETS, (k + 1) % FACETS
            # A ring that closes a tube has no width, so its neighbours give the tangent too.
            ax, ay, az = 0.0, 0.0, 0.0
            for s in (below, r, above):
                ax += v[s, right, 0] - v[s, left, 0]
                ay += v[s, right, 1] - v[s, left, 1]
                az += v[s, right, 2] - v[s, left, 2]
            bx = v[above, k, 0] - v[below, k, 0]
            by = v[above, k, 1] - v[below, k, 1]
            bz = v[above, k, 2] - v[below, k, 2]
            x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
            direct = max(x * sun[0] + y * sun[1] + z * sun[2], 0.0)
            direct += max(x * fill[0] + y * fill[1] + z * fill[2], 0.0)
            brightness[r, k] = 0.46 + (0.12 * z + direct) / np.sqrt(x * x + y * y + z * z + 1e-18)
    return brightness


@kernel(fastmath=True)
def rasterise(
    points: np.ndarray,
    joined: np.ndarray,
    texture: np.ndarray,
    brightness: np.ndarray,
    image: np.ndarray,
) -> None:
    """Draw tubes whose vertices are at `points` (R, FACETS + 1, 3), with a depth buffer, in place.

    An `image` (H, W, 4) receives RGBA, and one of (H, W, 1) coverage alone.
    Triangles are a few pixels across, so values are interpolated linearly in the image.
    """
    height, width, channels = image.shape
    nearness = np.zeros((height * (channels > 1), width), np.float32)
    for r in np.flatnonzero(joined):
        for triangle in range(2 * FACETS):
            # Each facet is two right triangles. Corner 0 is at the right angle, corner 1 is
            # round the ring from it, and corner 2 is along the tube.
            k, flip = triangle // 2, triangle % 2
            r0, k0, r2, k1 = r + flip, k + flip, r + 1 - flip, k + 1 - flip
            x0, y0, z0 = points[r0, k0, 0], points[r0, k0, 1], points[r0, k0, 2]
            x1, y1, z1 = points[r0, k1, 0], points[r0, k1, 1], points[r0, k1, 2]
            x2, y2, z2 = points[r2, k0, 0], points[r2, k0, 1], points[r2, k0, 2]
            area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
            if area > -1e-9 or min(z0, z1, z2) < NEAR:  # Facing away, or behind the camera.
                continue
            top, bottom = _span(min(y0, y1, y2), max(y0, y1, y2), height)
            if top == bottom:
                continue
            ux, uy, vx, vy = (y2 - y0) / area, (x0 - x2) / area, (y0 - y1) / area, (x1 - x0) / area
            for y in range(top, bottom):
                # A sample is corner 0, plus u of the way to corner 1 and v of the way to corner 2.
                u0, v0 = uy * (y - y0), vy * (y - y0)
                low, high = _inside(u0, ux, -FAR, FAR)
                low, high = _inside(v0, vx, low, high)
                low, high = _inside(1 - u0 - v0, -ux - vx, low, high)
                left, right = _span(x0 + low, x0 + high, width)
                for x in range(left, right):
                    image[y, x, channels - 1] = 255
                    if channels == 1:
                        continue
                    u, v = u0 + ux * (x - x0), v0 + vx * (x - x0)
                    near = 1 / (z0 + u * (z1 - z0) + v * (z2 - z0))
                    if near > nearness[y, x]:
                        nearness[y, x] = near
                        light = (1 - u - v) * brightness[r0, k0]
                        light += u * brightness[r0, k1] + v * brightness[r2, k0]
                        row = np.uint32(abs(flip - v) * (texture.shape[1] - 1e-3))
                        column = np.uint32(
                            (k + abs(flip - u)) * ((texture.shape[2] - 1e-3) / FACETS)
                        )
                        for i in range(3):
                            image[y, x, i] = min(light * texture[r, row, column, i], 255)


@inlined(fastmath=True)
def _inside(value: float, slope: float, low: float, high: float) -> tuple[float, float]:
    """The part of the interval from `low` to `high` in which value + slope * x is not negative."""
    root = -value * (1 / (slope if slope else 1e-30))
    return max(low, root if slope >= 0 else low), min(high, high if slope >= 0 else root)


@inlined(fastmath=True)
def _span(low: float, high: float, size: int) -> tuple[np.uint32, np.uint32]:
    """The range of whole coordinates from `low` to `high`, within an image.

    They are unsigned, which spares each use as an index a check for negative values.
    """
    return np.uint32(np.ceil(min(max(low, 0), size))), np.uint32(min(max(high + 1, 0), size))


@kernel(fastmath=True)
def blend(image: np.ndarray, body: np.ndarray, shadow: np.ndarray, darkening: np.ndarray) -> None:
    """Darken an RGB image under `shadow`, then lay premultiplied RGBA `body` on it, in place."""
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if shadow[y, x] or body[y, x, 3]:
                shade, clear = shadow[y, x] / 255, 1 - body[y, x, 3] / 255
                for i in range(3):
                    ground = image[y, x, i] * (1 - darkening[i] * shade)
                    image[y, x, i] = min(body[y, x, i] + clear * ground + 0.5, 255)
