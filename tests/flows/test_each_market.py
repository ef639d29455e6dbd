"""Steps that run for every market."""

import pyarrow as pa
import pytest

from segmentry import segment
from segmentry.flows import pipeline
from segmentry.stages.markets import CustomerColumn


@pytest.mark.parametrize("fault", [MemoryError, ZeroDivisionError])
def test_a_fault_in_one_market_fails_the_run(demo_orders, tmp_path, monkeypatch, fault):
    fit_model, seen = pipeline.fit_model, []

    def failing(stage, settings):
        seen.append(stage.market.name)
        if len(seen) == 2:
            raise fault
        return fit_model(stage, settings)

    monkeypatch.setattr(pipeline, "fit_model", failing)
    with pytest.raises(fault):
        segment(demo_orders, out=tmp_path / "out", per="country", k_max=3)
    assert not (tmp_path / "out/segments.duckdb").exists()


def test_a_step_can_add_rows_and_customer_columns(demo_orders, monkeypatch):
    describe_segments = pipeline.describe_segments

    def adding(fitted, settings):
        ids = fitted.market.roster["customer_id"].to_pylist()
        column = CustomerColumn("initial", "A letter.", pa.array([own[0] for own in ids]))
        notices = [{"kind": "note", "message": "Added.", "advice": None}]
        return describe_segments(fitted, settings).adding({"notices": notices}, [column])

    monkeypatch.setattr(pipeline, "describe_segments", adding)
    result = segment(demo_orders, k_max=3)
    assert (result.customers.initial == result.customers.customer_id.str[0]).all()
    assert "Added." in set(result.table("notices").message)
