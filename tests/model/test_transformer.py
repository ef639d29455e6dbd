import numpy as np
import pandas as pd
import pytest
import shops
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import segmentry
from segmentry import CustomerScaler, InputError, KMeans


@pytest.mark.parametrize(
    "options",
    [{}, {"features": ["recency", "order_value"], "weights": {"recency": 2}, "window_days": 200}],
)
def test_a_pipeline_gives_a_runs_segments(options):
    result = segmentry.segment(shops.orders("retail", 300), k_min=6, k_max=6, horizon=0, **options)
    customers = result.customers[result.customers.segment_id > 0]
    pipeline = make_pipeline(CustomerScaler(**options), KMeans(result.k))
    pairs = set(zip(pipeline.fit_predict(customers), customers.segment_id, strict=True))
    assert len(pairs) == result.k
    stored = result.table("scaling").sort_values("position")
    assert [scale.factor for scale in pipeline[0].scaling_.scales] == stored.factor.tolist()


@pytest.mark.parametrize("missing", ["exclude", "median"])
def test_it_keeps_scikit_learns_conventions(missing):
    check_estimator(CustomerScaler(missing=missing), on_skip=None)


def test_columns_are_taken_by_name_and_centres_come_back_in_real_units():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (50, 3)), columns=[*"abc"])
    scaler = CustomerScaler(["c", "a"]).set_output(transform="pandas").fit(frame)
    scaled = scaler.transform(frame[["a", "c"]])
    assert scaled.columns.tolist() == ["c", "a"]
    np.testing.assert_allclose(scaler.inverse_transform(scaled), frame[["c", "a"]])
    with pytest.raises(InputError, match='no column "c"'):
        scaler.transform(frame[["a", "b"]])
    with pytest.raises(InputError, match="scale must be one of"):
        CustomerScaler(scale="robust").fit(frame)
