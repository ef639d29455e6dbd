import numpy as np
import pytest

from segmentry import InputError
from segmentry.cluster.nearest import nearest, nearest_two


@pytest.mark.parametrize(("n", "d", "k"), [(1, 1, 2), (17, 3, 5), (70_001, 2, 4), (100, 40, 30)])
def test_distances_are_plain_sums_to_the_last_bit(cloud, squared, n, d, k):
    X, centers = cloud(n, d), cloud(k, d, seed=1)
    labels, first, second = nearest_two(X, centers)
    distances = squared(X, centers)
    assert np.array_equal(labels, distances.argmin(axis=1))
    assert np.array_equal(np.column_stack([first, second]), np.sort(distances)[:, :2])


def test_one_centre_has_no_second():
    assert [part.tolist() for part in nearest_two([[3.0]], [[1.0]])] == [[0], [4], [np.inf]]


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e200])
def test_a_bad_value_gets_no_label(value):
    X = np.zeros((100, 2))
    X[99, 1] = value
    with pytest.raises(InputError, match="row 99, column 1"):
        nearest(X, np.ones((3, 2)))
