"""Weighted points, and sums over them that are exact.

Each term is split in a high and a low part, on grids so coarse that no sum of parts is ever
rounded (Demmel and Nguyen 2013, doi:10.1109/ARITH.2013.9). Exact sums do not depend on the order
of their terms, so neither threads nor row order can change a centre, and a row can be taken out
of a cluster again without leaving a trace.
"""

import math
from typing import NamedTuple

import numpy as np

from segmentry.cluster.arrays import Floats, Singles
from segmentry.cluster.checks import LARGEST, bad_value, check_span
from segmentry.cluster.compiling import inner_kernel, kernel
from segmentry.cluster.momentum import padded_width
from segmentry.cluster.nearest import row_blocks
from segmentry.cluster.simd import (
    DOUBLES,
    SHORT,
    SINGLES,
    element,
    fma,
    if_less,
    load,
    load_padded,
    load_short,
    splat_short,
    store,
)
from segmentry.cluster.threads import blocks, parallel_map
from segmentry.errors import InputError

# The rows of `Rows.frame`. It has a column for each column of the points, and one for the weights.
LOW, HIGH, ORIGIN, COARSE, FINE = range(5)


class Rows(NamedTuple):
    points: Floats  # (n, d)
    weights: Floats  # (n,)
    frame: Floats  # (5, over d): each column's bounds, a typical value, and its two grids.
    scale: float  # Brings `points - origin` into the range of float32.
    tiles: Singles  # (blocks, d, SINGLES): the scaled points, each block of rows transposed.
    ill_scaled: bool  # Magnitudes differ too much for the grids: sums are redone at each step.


def weighted_rows(points: Floats, weights: Floats) -> Rows:
    """Measures the points, and refuses values whose distances float64 cannot hold."""
    d = points.shape[1]
    frame = np.zeros((5, padded_width(d)))
    frame[:2, :d] = bounds(points)
    frame[HIGH, d] = whole = float(weights.sum())
    width, ill_scaled = _fill_frame(points, weights, frame)
    check_span(width)
    if width and not 1e-305 < whole * width * width * d < math.inf:
        raise InputError("X and sample_weight are too large or too small together. Rescale one.")
    tiles = np.empty((-(-len(points) // SINGLES), d, SINGLES), np.float32)
    rows = Rows(points, weights, frame, math.ldexp(1, 30 - math.frexp(width)[1]), tiles, ill_scaled)
    parallel_map(
        lambda span: _fill_tiles(rows, span.start, span.stop), blocks(len(tiles), 1 + 8192 // d)
    )
    return rows


def bounds(points: Floats, largest: float = LARGEST) -> Floats:
    """The (2, d) least and greatest value of each column."""

    def part(rows: slice) -> Floats:
        tiles = np.empty((3, DOUBLES, points.shape[1]))
        if not _fill_bounds(points[rows], largest, tiles):
            raise bad_value(points)
        return tiles[:2, 0]

    found, *others = parallel_map(part, row_blocks(points))
    for low, high in others:
        found[:] = np.minimum(found[0], low), np.maximum(found[1], high)
    return found


def sums_width(columns: int) -> int:
    """Sums hold the high parts of weight * point and of weight, the low parts, then a count."""
    return 2 * padded_width(columns) + 1


@inner_kernel
def add_rows(rows: Rows, start: int, stop: int, sign: float, sums: Floats, slot: int) -> None:
    """Adds a range of rows to `sums[slot]`, or with sign -1 takes them out."""
    d, width = rows.points.shape[1], rows.frame.shape[1]
    for j in range(0, width, SHORT):
        coarse = load_short(rows.frame, COARSE * width + j)
        fine = load_short(rows.frame, FINE * width + j)
        highs = lows = splat_short(0.0)
        for i in range(start, stop):
            point = load_padded(rows.points, i * d + j, d - j)
            term = splat_short(element(rows.weights, i)) * point
            high = (term + coarse) - coarse
            highs, lows = highs + high, lows + (((term - high) + fine) - fine)
        at = slot * (2 * width + 1) + j
        store(sums, at, fma(splat_short(sign), highs, load_short(sums, at)))
        store(sums, at + width, fma(splat_short(sign), lows, load_short(sums, at + width)))
    count = 0
    for i in range(start, stop):
        count += element(rows.weights, i) > 0
    sums[np.uintp(slot), np.uintp(2 * width)] += sign * count


@inner_kernel
def sum_at(sums: Floats, slot: int, column: int) -> float:
    """The sum of weight * point in a column; in column d, of the weights."""
    return float(sums[slot, column] + sums[slot, sums.shape[1] // 2 + column])


@inner_kernel
def compare_rows(points: Floats, a: int, b: int) -> float:
    """Negative, zero or positive, as row a comes before, equals or follows row b."""
    d = points.shape[1]
    for j in range(d):
        difference = element(points, a * d + j) - element(points, b * d + j)
        if difference != 0:
            return float(difference)
    return 0.0


@kernel
def _fill_tiles(rows: Rows, first: int, last: int) -> None:
    """The last tile is padded with the last row."""
    n, d = rows.points.shape
    for block in range(first, last):
        for j in range(d):
            origin = rows.frame[ORIGIN, j]
            for r in range(SINGLES):
                value = element(rows.points, min(block * SINGLES + r, n - 1) * d + j)
                rows.tiles[np.uintp(block), j, r] = (value - origin) * rows.scale


@kernel
def _fill_bounds(points: Floats, largest: float, tiles: Floats) -> bool:
    """Leaves the bounds in `tiles[:2, 0]`, and tells whether no value is NaN or past `largest`."""
    n, d = points.shape
    size = DOUBLES * d
    for r in range(DOUBLES):
        for j in range(d):
            tiles[0, r, j] = tiles[1, r, j] = points[0, j]
            tiles[2, r, j] = 0.0
    for start in range(0, (n // DOUBLES) * size, size):
        for at in range(0, size, DOUBLES):
            x, low, high = load(points, start + at), load(tiles, at), load(tiles, size + at)
            store(tiles, at, if_less(x, low, x, low))
            store(tiles, size + at, if_less(high, x, x, high))
            store(tiles, 2 * size + at, load(tiles, 2 * size + at) + x)  # Keeps any NaN.
    usable = True
    for r in range(DOUBLES):
        for j in range(d):
            last = points[max(n - 1 - r, 0), j]
            tiles[0, 0, j] = min(tiles[0, 0, j], min(tiles[0, r, j], last))
            tiles[1, 0, j] = max(tiles[1, 0, j], max(tiles[1, r, j], last))
            usable &= max(-tiles[0, 0, j], tiles[1, 0, j]) <= largest
            usable &= not math.isnan(tiles[2, r, j] + last)
    return usable


@kernel
def _fill_frame(points: Floats, weights: Floats, frame: Floats) -> tuple[float, bool]:
    """Completes a frame that has its bounds and total weight.

    Returns the widest range, and `Rows.ill_scaled`.
    """
    n, d = points.shape
    width = grain = 0.0
    for j in range(d + 1):
        largest = frame[HIGH, d] * (max(-frame[LOW, j], frame[HIGH, j]) if j < d else 1.0)
        # Adding 1.5 * 2 ** e and taking it away again rounds to a multiple of 2 ** (e - 52).
        frame[COARSE, j] = math.ldexp(1.5, math.frexp(largest)[1] + 1)
        frame[FINE, j] = math.ldexp(frame[COARSE, j], math.frexp(np.float64(n))[1] - 52)
        if j < d and largest > 0:
            a, b, c = points[n // 4, j], points[n // 2, j], points[3 * n // 4, j]
            frame[ORIGIN, j] = max(min(a, b), min(max(a, b), c))
            width = max(width, frame[HIGH, j] - frame[LOW, j])
            grain = max(grain, frame[FINE, j] * 2.0**-53)
    # Ill-scaled: in a sample, over a tenth of the rows would keep under 11 digits on the fine grid.
    apart = blurred = 0
    for i in range(0, n, n // 64 + 1):
        offset = 0.0
        for j in range(d):
            offset = max(offset, weights[i] * abs(points[i, j] - frame[ORIGIN, j]))
        apart += offset > 0
        blurred += 0 < offset < 1e11 * grain
    ill_scaled = 10 * blurred > apart
    if ill_scaled:
        for j in range(d + 1):
            frame[FINE, j] = 0.0
    return width, ill_scaled
