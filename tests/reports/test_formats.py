"""Money and shares."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry.reports.formats import MoneyFormat, percents, rounded_shares


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=30).filter(any), st.integers(0, 1))
def test_rounded_shares_add_up_and_stay_within_a_step(sizes, digits):
    shares = [size / sum(sizes) for size in sizes]
    rounded = rounded_shares(shares, digits)
    assert sum(rounded) == pytest.approx(1)
    assert rounded == pytest.approx(shares, abs=0.01 / 10**digits)


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert percents([0.9991, 0.0009, 0]) == [">99%", "<1%", "0%"]
    assert percents([1 / 3] * 3) == ["34%", "33%", "33%"]


@pytest.mark.parametrize(
    ("currency", "said"),
    [(None, "-1,234.50"), ("GBP", "-£1,234.50"), ("CHF", "-CHF\N{NO-BREAK SPACE}1,234.50")],
)
def test_the_currency_stands_between_the_sign_and_the_digits(currency, said):
    assert MoneyFormat(currency).exact(-1234.5) == said
