import pandas as pd
import pytest

from segmentry import segment


@pytest.fixture(scope="module")
def customers(demo_orders):
    found = segment(demo_orders, k=2, k_max=2, horizon=0).customers.query("segment_id > 0")
    return found[["customer_id", "spending", "frequency", "recency"]].reset_index(drop=True)


def drifted(customers, tmp_path, **options):
    summary = segment(customers, out=tmp_path / "out", **options).summary
    return {(row["measure"], row["feature"]) for row in summary["drift"]}, summary


def test_resamples_of_unchanged_data_raise_no_drift_and_keep_the_model(customers, tmp_path):
    segment(customers, out=tmp_path / "out", k=4, k_min=4, k_max=4)
    for seed in range(4):
        resample = customers.sample(frac=1, replace=True, random_state=seed, ignore_index=True)
        found, summary = drifted(resample.assign(customer_id=customers.customer_id), tmp_path)
        assert (found, summary["model_run_id"], summary["run_id"]) == (set(), 1, seed + 2)


def test_a_shift_is_drift_in_its_own_feature_and_no_alert(customers, tmp_path):
    segment(customers, out=tmp_path / "out", k=4, k_min=4, k_max=4)
    found, summary = drifted(customers.assign(spending=2 * customers.spending), tmp_path)
    assert {name for measure, name in found if measure == "population_stability"} == {"spending"}
    assert not [notice for notice in summary["notices"] if notice["kind"] == "alert"]


def test_a_small_new_group_raises_drift(customers, tmp_path):
    segment(customers, out=tmp_path / "out", k=4, k_min=4, k_max=4)
    new = customers.head(50).eval("spending = 90000 + spending").assign(frequency=1)
    new["customer_id"] += "new"
    assert drifted(pd.concat([customers, new]), tmp_path)[0]
