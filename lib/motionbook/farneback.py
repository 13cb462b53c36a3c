"""The two compiled steps of Farnebäck's flow: fit local quadratics, and see how they moved."""

import numpy as np
from numpy import float32, uint32, uintp

from motionbook.support.compiled import inlined, kernel

Taps = tuple[float32, ...]


def _gaussian(radius: int, sigma: float) -> np.ndarray:
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return weights / weights.sum()


# Taps are tuples, whose length the compiler knows, so it unrolls and vectorises the filters.
_OFFSETS, _WEIGHTS = np.arange(-7, 8), _gaussian(7, 1.5)
_VARIANCE = _WEIGHTS @ _OFFSETS**2
_CENTRED_SQUARES = _OFFSETS**2 - _VARIANCE
_MEAN = tuple(_WEIGHTS.astype(float32))
_SLOPE = tuple((_WEIGHTS * _OFFSETS / _VARIANCE).astype(float32))
_CURVE = tuple((_WEIGHTS * _CENTRED_SQUARES / (_WEIGHTS @ _CENTRED_SQUARES**2)).astype(float32))
_FILTERS = _MEAN, _SLOPE, _CURVE  # for the powers 0, 1 and 2 of a coordinate
_POWERS = (1, 0), (0, 1), (2, 0), (0, 2), (1, 1)  # of x and y, in each term of the polynomial
_WINDOW = tuple(_gaussian(5, 1.5).astype(float32))
_TURNED_WINDOWS = np.array([np.roll(_WINDOW, newest + 1) for newest in range(len(_WINDOW))])
_BORDER_TRUST = (0.14, 0.14, 0.4472, 0.4472, 0.4472)


@kernel(fastmath=True)
def polynomial_expansion(image: np.ndarray) -> np.ndarray:
    """Fit c + bx x + by y + axx x² + ayy y² + axy xy round each pixel of an (H, W) float32 image.

    The fit is least squares under a Gaussian weight. In a basis that is orthogonal under that
    weight, each coefficient is one separable filter. Returns (5, H, W): bx, by, axx, ayy, axy.
    """
    height, width = image.shape
    radius = len(_MEAN) // 2
    padded = np.empty((height + 2 * radius, width), np.float32)
    for y in range(len(padded)):
        source = image[min(max(y - radius, 0), height - 1)]
        for x in range(width):
            padded[y, x] = source[x]
    row = np.empty(width + 2 * radius, np.float32)
    out = np.empty((5, height, width), np.float32)
    for y in range(height):
        for power in range(3):
            _filter_down(padded, y, _FILTERS[power], row)
            for term, (power_of_x, power_of_y) in enumerate(_POWERS):
                if power_of_y == power:
                    _filter_across(row, _FILTERS[power_of_x], out[term, y])
    return out


def refine_flow(first: np.ndarray, second: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """Improve a (2, H, W) flow, given the (5, H, W) polynomials of its two frames.

    Shifting a quadratic by d changes its linear term: A d = (b₁ - b₂) / 2. We solve that for d by
    least squares over a Gaussian window.
    """
    refined = np.empty(flow.shape, np.float32)
    _refine(first, second, flow, _WINDOW, refined)
    return refined


@kernel()
def _refine(
    first: np.ndarray, second: np.ndarray, flow: np.ndarray, window: Taps, refined: np.ndarray
) -> None:
    """Go down the frame. Only the `window`'s rows are held, in a ring, so they stay in cache."""
    _, height, width = flow.shape
    taps, radius = len(window), len(window) // 2
    across, down = _border_trust(width), _border_trust(height)
    moved, sums = np.empty((5, width), np.float32), np.empty((5, width), np.float32)
    ring = np.empty((taps, 5, width), np.float32)
    row = np.empty(width + 2 * radius, np.float32)
    strays = np.empty(width, np.bool_)
    for step in range(height + 2 * radius):
        y, slot = min(max(step - radius, 0), height - 1), step % taps
        if 0 < step <= radius or step >= height + radius:  # past its edge, the frame repeats
            _copy(ring[slot - 1], ring[slot])
        else:
            _follow_flow(first, second, flow, y, moved, strays)
            _normal_equations(first, moved, flow, y, across, down[y], ring[slot])
        if step >= 2 * radius:
            for term in range(5):
                _filter_ring(ring, term, slot, row)
                _filter_across(row, window, sums[term])
            _solve(sums, refined[0, step - 2 * radius], refined[1, step - 2 * radius])


@inlined()
def _copy(rows: np.ndarray, out: np.ndarray) -> None:
    for c in range(len(rows)):
        for x in range(rows.shape[1]):
            out[c, x] = rows[c, x]


@inlined(fastmath=True)
def _solve(sums: np.ndarray, u: np.ndarray, v: np.ndarray) -> None:
    """Solve each pixel's 2x2 system, given as (5, W) `sums`, into `u` and `v`."""
    for x in range(len(u)):
        gxx, gxy, gyy, hx, hy = sums[0, x], sums[1, x], sums[2, x], sums[3, x], sums[4, x]
        # Along a strong edge the two products nearly cancel, which needs double precision.
        inverse = float32(1) / float32(np.float64(gxx) * gyy - np.float64(gxy) * gxy + 1e-3)
        u[x] = float32(np.float64(gyy) * hx - np.float64(gxy) * hy) * inverse
        v[x] = float32(np.float64(gxx) * hy - np.float64(gxy) * hx) * inverse


@inlined(fastmath=True)
def _normal_equations(
    first: np.ndarray,
    moved: np.ndarray,
    flow: np.ndarray,
    y: int,
    across: np.ndarray,
    down: float,
    out: np.ndarray,
) -> None:
    """AᵀA (xx, xy, yy) and AᵀΔb (x, y) along row `y`, into (5, W) `out`."""
    for c, factor in enumerate((0.5, 0.5, 0.5, 0.5, 0.25)):
        own, other = first[c, y], moved[c]
        sign, scale = float32(-1 if c < 2 else 1), float32(factor) * down
        for x in range(len(own)):
            other[x] = (own[x] + sign * other[x]) * scale * across[x]
    u, v = flow[0, y], flow[1, y]
    for x in range(len(u)):
        axx, ayy, axy = moved[2, x], moved[3, x], moved[4, x]
        dbx = moved[0, x] + axx * u[x] + axy * v[x]
        dby = moved[1, x] + axy * u[x] + ayy * v[x]
        out[3, x] = axx * dbx + axy * dby
        out[4, x] = axy * dbx + ayy * dby
    for x in range(len(u)):
        axx, ayy, axy = moved[2, x], moved[3, x], moved[4, x]
        out[0, x] = axx * axx + axy * axy
        out[1, x] = (axx + ayy) * axy
        out[2, x] = ayy * ayy + axy * axy


@inlined(fastmath=True)
def _follow_flow(
    first: np.ndarray,
    second: np.ndarray,
    flow: np.ndarray,
    y: int,
    out: np.ndarray,
    strays: np.ndarray,
) -> None:
    """Sample `second` bilinearly where the flow carries row `y`, into (5, W) `out`.

    Most of a row moves with the camera, to within a pixel of one whole shift (dx, dy). That part
    reads consecutive memory, and vectorises. The rest is then sampled pixel by pixel.
    """
    _, height, width = flow.shape
    u, v = flow[0, y], flow[1, y]
    dx, dy = _whole_shift(u), _whole_shift(v)
    start, stop = max(1 - dx, 0), min(width - 1 - dx, width) if 0 < y + dy < height - 1 else 0
    for c in range(5 if start < stop else 0):
        _sample_nearby(
            second[c, y + dy - 1 :],
            start + dx,
            u[start:stop],
            v[start:stop],
            float32(dx),
            float32(dy),
            out[c, start:stop],
        )
    one = uint32(1)  # unsigned indices spare numba its test for negative ones
    for x in range(width):
        near = max(abs(u[x] - float32(dx)), abs(v[x] - float32(dy))) < float32(1)
        strays[x] = (x < start) | (x >= stop) | ~near
    for x in range(width):
        if not strays[x]:
            continue
        to_x, to_y = float32(x) + u[x], float32(y) + v[x]
        if 0 <= to_x < float32(width - 1) and 0 <= to_y < float32(height - 1):
            left, top = uint32(to_x), uint32(to_y)
            fx, fy = to_x - float32(left), to_y - float32(top)
            for c in range(5):
                a, b = second[c, top, left], second[c, top, left + one]
                p, q = second[c, top + one, left], second[c, top + one, left + one]
                upper, lower = a + fx * (b - a), p + fx * (q - p)
                out[c, x] = upper + fy * (lower - upper)
        else:  # it leaves the frame, so it keeps its own curvature and has no slope
            for c in range(5):
                out[c, x] = first[c, y, x] if c >= 2 else 0


@inlined(fastmath=True)
def _whole_shift(values: np.ndarray) -> int:
    total = float32(0)
    for x in range(len(values)):
        total += values[x]
    return int(np.rint(total / len(values)))


@inlined(fastmath=True)
def _sample_nearby(
    band: np.ndarray,
    left: int,
    u: np.ndarray,
    v: np.ndarray,
    dx: float32,
    dy: float32,
    out: np.ndarray,
) -> None:
    """Bilinear samples within a pixel of the middle of three rows, from column `left` on."""
    above, level, below = band[0, left - 1 :], band[1, left - 1 :], band[2, left - 1 :]
    for x in range(len(out)):
        fx, fy = u[x] - dx, v[x] - dy
        west, east = max(-fx, float32(0)), max(fx, float32(0))
        north, south = max(-fy, float32(0)), max(fy, float32(0))
        centre, middle = float32(1) - west - east, float32(1) - north - south
        out[x] = (
            north * (west * above[x] + centre * above[x + 1] + east * above[x + 2])
            + middle * (west * level[x] + centre * level[x + 1] + east * level[x + 2])
            + south * (west * below[x] + centre * below[x + 1] + east * below[x + 2])
        )


@inlined()
def _border_trust(size: int) -> np.ndarray:
    """Weights along one axis that fade the outer pixels, whose polynomials saw invented data."""
    trust = np.ones(size, np.float32)
    for depth, weight in enumerate(_BORDER_TRUST):
        if depth < size:
            trust[depth] *= weight
            trust[size - 1 - depth] *= weight
    return trust


@inlined()
def _filter_down(image: np.ndarray, top: int, taps: Taps, row: np.ndarray) -> None:
    """Filter the rows from `top` down into the middle of `row`, and repeat its ends outwards."""
    radius, width = len(taps) // 2, image.shape[1]
    band = image[top:].ravel()  # a view of one column would hide that the next lies beside it
    for x in range(width):
        row[radius + x] = _weighted_sum(band, x, width, taps)
    _repeat_ends(row, radius)


@inlined()
def _filter_across(row: np.ndarray, taps: Taps, out: np.ndarray) -> None:
    for x in range(len(out)):
        out[x] = _weighted_sum(row, x, 1, taps)


@inlined(fastmath={"contract"})
def _weighted_sum(values: np.ndarray, first: int, step: int, taps: Taps) -> float32:
    """Weigh each `step`-th value from `first` on. Taps are even or odd, so two share a product."""
    radius, total = len(taps) // 2, float32(0)
    sign = taps[radius - 1] / taps[radius + 1]
    total += taps[radius] * values[uintp(first + radius * step)]
    for k in range(1, radius + 1):
        before, after = uintp(first + (radius - k) * step), uintp(first + (radius + k) * step)
        total += taps[radius + k] * (values[after] + sign * values[before])
    return total


@inlined(fastmath={"contract"})
def _filter_ring(ring: np.ndarray, term: int, newest: int, row: np.ndarray) -> None:
    """Like `_filter_down`, for rows that are kept in a ring. The taps turn, and the rows stay."""
    radius, taps = len(_WINDOW) // 2, _TURNED_WINDOWS[newest]
    for x in range(ring.shape[2]):
        total = float32(0)
        for k in range(len(_WINDOW)):
            total += taps[k] * ring[k, term, x]
        row[radius + x] = total
    _repeat_ends(row, radius)


@inlined()
def _repeat_ends(row: np.ndarray, radius: int) -> None:
    left, right = row[radius], row[len(row) - 1 - radius]
    for k in range(radius):
        row[k], row[len(row) - 1 - k] = left, right
