"""A model stays while it fits, and otherwise moves by a bounded step."""

import numpy as np
import pytest

from segmentry.cluster.search import sweep
from segmentry.model.fitting import ScaledCustomers
from segmentry.model.following import fit_of, keep_or_follow
from segmentry.model.model import Model
from segmentry.model.scaling import fit_scaling

FIRST = np.random.default_rng(0).lognormal([5, 3], [1, 0.8], (3000, 2))


def scaled(values):
    scaling = fit_scaling(values, ["a", "b"])
    return ScaledCustomers(values, scaling, scaling.transform(values))


@pytest.fixture(scope="module")
def model():
    today = scaled(FIRST)
    return Model(
        today.scaling, np.array([2, 3, 5, 8], np.int32), sweep(today.matrix, [4])[4].centers
    )


def steps(model, values, count):
    today = scaled(values)
    fresh, found = sweep(today.matrix, [4])[4].wcss, [fit_of(model, today)]
    for _ in range(count):
        found.append(keep_or_follow(found[-1], today, fresh, [values]))
    return found, fresh


def test_a_model_that_fits_is_kept_exactly(model):
    (before, after), _ = steps(model, FIRST * 1.02, 1)
    assert after is before


def test_steps_move_few_customers_and_catch_up_with_the_shop(model):
    values = FIRST * [2, 1.3]
    found, fresh = steps(model, values, 12)
    labels = np.array([own.model.predict(values) for own in found])
    moved = (labels[1:] != labels[:-1]).mean(axis=1)
    assert 0.03 < moved[0] <= moved.max() <= 0.05
    assert found[0].loss(fresh) > 0.2 > 0.03 >= found[-1].loss(fresh)
    assert found[-1] is found[-2]
    assert found[-1].model.segment_ids.tolist() == [2, 3, 5, 8]
