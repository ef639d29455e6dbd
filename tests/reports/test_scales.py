"""Axes, ticks and colours."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry.profiles.axes import Axis
from segmentry.reports.palette import GREY, HUES, colour_at
from segmentry.reports.scales import Scale

# Machado, Oliveira and Fernandes 2009, doi:10.1109/TVCG.2009.113, at full severity, in linear RGB.
VISION = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
amounts = st.floats(-1e18, 1e18).filter(lambda value: value == 0 or abs(value) > 1e-18)


def lab(colour, vision):
    linear = ((np.array(list(bytes.fromhex(colour[1:]))) / 255 + 0.055) / 1.055) ** 2.4
    x, y, z = np.cbrt(XYZ @ np.clip(vision @ linear, 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("kind", VISION)
def test_the_first_ten_colours_stay_apart_in_colour_blindness(kind):
    seen = [lab(colour, np.array(VISION[kind])) for colour in (*HUES, GREY)]
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 15


def test_thirty_segments_have_thirty_colours():
    assert len({colour_at(place) for place in [None, *range(30)]}) == 31


@given(st.lists(amounts | st.integers(0, 500).map(float), min_size=1, max_size=20), st.booleans())
def test_any_values_get_rising_bins_and_distinct_ticks(values, log):
    axis = Axis.covering(np.sort(values), log=log)
    edges = axis.edges(36)
    assert edges[0] <= min(values)
    assert max(values) <= edges[-1]
    assert all(a < b for a, b in pairwise(axis.place(edges)))
    ticks = Scale.on(axis.padded(0.03)).placed_ticks
    assert len({label for _, label in ticks}) == len(ticks)
    assert all(0 <= at <= 1 for at, _ in ticks)


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(0, 373), ["0", "100", "200", "300"]),
        (Axis(8, 60_000, 0.0), ["10", "100", "1k", "10k"]),
        (Axis(0.5, 3.5, is_whole=True), ["1", "2", "3"]),
        (Axis(-0.11, 0.31), ["-0.1", "0", "0.1", "0.2", "0.3"]),
    ],
)
def test_ticks_are_round(axis, labels):
    shown = [label for _, label in Scale.on(axis).ticks]
    assert set(labels) <= set(shown)
    assert len(shown) <= 8
