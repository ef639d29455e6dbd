import numpy as np
import pytest

from segmentry.cluster.products import product, scatter


@pytest.mark.parametrize(("n", "d"), [(1, 1), (3000, 17), (40, 300)])
def test_products_in_pieces_equal_whole_ones(cloud, n, d):
    X, other, weights = cloud(n, d), cloud(d, d + 1, seed=1), cloud(n, 1, seed=2)[:, 0]
    np.testing.assert_allclose(product(X, other), X @ other)
    np.testing.assert_allclose(scatter(X, weights), X.T * weights @ X)
