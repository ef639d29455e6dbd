"""What a run stores and shows of the choice."""

import re

import pytest
import shops

import segmentry

ORDERS = shops.orders("retail", 200)


def test_the_stored_tests_and_the_page_show_why_each_k_lost():
    result = segmentry.segment(ORDERS, horizon=0)
    tried = result.k_selection.set_index("k")
    assert tried.index[tried.ruled_out_by.isna()].tolist() == [result.k]
    assert tried.stability[result.k] == result.segments.stability.min()
    table = re.search(r'<table class="[^"]*tests">.*?</table>', result.to_html(), re.DOTALL)[0]
    rows = re.findall(r"<tr.*?</tr>", table)[1:]
    for row, own in zip(rows, tried.itertuples(), strict=True):
        assert row.count("✓") == len(own.passed.split(", "))
        assert ("Chosen" if own.Index == result.k else own.ruled_out_by) in row


@pytest.mark.parametrize("algorithm", ["kmeans", "kmedoids"])
def test_the_verdict_is_on_the_segments_shown_in_a_first_run_and_a_later(algorithm, tmp_path):
    options = {"k": 5, "k_max": 2, "algorithm": algorithm, "horizon": 0, "out": tmp_path}
    for day in "2025-11-30", "2025-12-31":
        result = segmentry.segment(ORDERS, as_of=day, **options)
        weakest = result.segments.stability.min()
        assert re.findall(r"stability (\d\.\d\d)", result.reason) == [f"{weakest:.2f}"]
        assert result.verdict == ("constructed" if weakest >= 0.6 else "unstable")
    assert "when they were drawn" in result.reason
