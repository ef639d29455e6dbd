"""What the report says of the forecast, against the stored customers."""

import re

import numpy as np
import pytest
import shops

import segmentry
from segmentry.reports.formats import MoneyFormat

roughly = MoneyFormat().roughly


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html).split())


def part(html, pattern):
    return words(re.search(pattern, html, re.DOTALL).group())


@pytest.fixture(scope="module")
def orders():
    return shops.orders("retail", customers=700)


def test_the_first_screen_and_the_cards_give_the_customers_own_sums(orders):
    result = segmentry.segment(orders, k=4)
    html, customers = result.to_html(), result.customers
    header = part(html, "<header.*?</header>")
    assert f"expected in 90 days {roughly(customers.expected_spending.sum())}" in header
    assert f"Revenue at risk {roughly(customers.revenue_at_risk.sum())}" in header

    at_risk = customers.groupby("segment_id").revenue_at_risk.sum().nlargest(3)
    steps = re.findall(r'<li><a href="#segment-(\d+)".*?, ([\d,.]+) of revenue at', html, re.DOTALL)
    assert steps == [(str(id_), roughly(money)) for id_, money in at_risk.items()]
    for id_, own in customers.groupby("segment_id"):
        card = part(html, f'<article id="segment-{id_}".*?</article>')
        assert f"{own.buy_probability.mean():.0%} are expected to buy" in card
        assert f"spend {roughly(own.expected_spending.sum())} in all" in card


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda o: o[o.order_date > "2025-08-01"], "The history is too short to check"),
        (
            lambda o: o.assign(customer_id=np.random.default_rng(0).integers(0, 700, len(o))),
            "These customers cannot be told apart",
        ),
    ],
)
def test_without_a_ranking_the_page_says_why_and_names_no_risk(orders, change, said):
    page = words(segmentry.segment(change(orders), k=3).to_html().partition("<nav>")[2])
    assert said in page
    assert "revenue at risk" not in page.lower()
    assert "are expected to buy" not in page
    assert "slipping" not in page
