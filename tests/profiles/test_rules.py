"""Rules are judged as a reader would apply them: from their words alone."""

import re

import numpy as np
import pandas as pd
import pytest

from segmentry import segment
from segmentry.profiles.rules.boxes import Split, boxes_of, shortenings

N = r"(-?[\d,]+(?:\.\d+)?(?:e[-+]\d+)?)"
READINGS = {
    rf"spent under {N}": lambda c, a: c.spending < a,
    rf"spent {N} or more": lambda c, a: c.spending >= a,
    rf"spent from {N} to under {N}": lambda c, a, b: (c.spending >= a) & (c.spending < b),
    rf"{N} orders?": lambda c, a: c.frequency == a,
    rf"{N} or fewer orders": lambda c, a: c.frequency <= a,
    rf"{N} or more orders": lambda c, a: c.frequency >= a,
    rf"{N} to {N} orders": lambda c, a, b: c.frequency.between(a, b),
    rf"last bought within {N} days?": lambda c, a: c.recency <= a,
    rf"last bought over {N} days? ago": lambda c, a: c.recency > a,
    rf"last bought {N} to {N} days ago": lambda c, a, b: c.recency.between(a, b),
    rf"last bought {N} days? ago": lambda c, a: c.recency == a,
    rf"is under {N}": lambda v, a: v < a,
    rf"is {N} or less": lambda v, a: v <= a,
    rf"is {N} or more": lambda v, a: v >= a,
    rf"is {N} to {N}": lambda v, a, b: v.between(a, b),
    rf"is from {N} to under {N}": lambda v, a, b: (v >= a) & (v < b),
    rf"is {N}": lambda v, a: v == a,
}
OR = r" or (?!more|fewer|less)"


def meets(customers, condition):
    if condition.startswith("either "):
        options = re.split(OR, condition.removeprefix("either "))
        return np.any([meets(customers, option) for option in options], axis=0)
    if " is " in condition:
        column, _, rest = condition.partition(" is ")
        customers, condition = customers[column], f"is {rest}"
    for pattern, test in READINGS.items():
        if found := re.fullmatch(pattern, condition, re.IGNORECASE):
            return test(customers, *(float(n.replace(",", "")) for n in found.groups()))
    raise AssertionError(f"Cannot read: {condition}")


def apply_rules(result):
    """The share of customers whom the rules get right, having checked each stated accuracy."""
    customers = result.customers.query("segment_id > 0")
    fitted, right = np.zeros(len(customers), int), 0
    for row in result.segments.query("segment_id > 0").itertuples():
        alternatives = [
            np.all([meets(customers, condition) for condition in option.split(", and ")], axis=0)
            for option in row.rule.split("; or ")
        ]
        fits = np.any(alternatives, axis=0)
        own = fits[customers.segment_id == row.segment_id]
        assert own.mean() == pytest.approx(row.rule_accuracy, abs=1e-12)
        fitted, right = fitted + fits, right + own.sum()
    assert fitted.max() == 1
    return right / len(customers)


def conditions(rule):
    return len(re.split(f", and |;? ?{OR}", rule))


@pytest.mark.parametrize("name", ["online_retail.parquet", "superstore.csv"])
@pytest.mark.parametrize("k", [3, 4])
def test_three_conditions_get_85_percent_of_real_customers_right(shared, name, k):
    result = segment(shared / "transactions" / name, k=k, k_max=k, horizon=0)
    assert apply_rules(result) >= 0.85
    assert max(map(conditions, result.segments.query("segment_id > 0").rule)) <= 3


def test_no_shortening_lets_two_labels_overlap():
    random = np.random.default_rng(0)
    cells = np.indices((6, 6, 6)).reshape(3, -1)

    def tree(depth):
        if not depth:
            return int(random.integers(3))
        feature, cut = map(int, random.integers((0, 1), (3, 6)))
        return Split(feature, cut, tree(depth - 1), tree(depth - 1))

    def covered(boxes):
        inside = ([(a <= cells[f]) & (cells[f] < b) for f, (a, b) in box.items()] for box in boxes)
        return np.any([np.all([cells[0] >= 0, *tests], axis=0) for tests in inside], axis=0)

    trees = [boxes_of(tree(3)) for _ in range(20)]
    options = [
        option
        for boxes in trees
        for option in shortenings(boxes, min(boxes), lambda _, own: covered(own).sum())
    ]
    assert len(options) > 50
    assert all(sum(map(covered, option.values())).max() == 1 for option in options)


def test_accuracy_is_exactly_that_of_the_printed_rule(demo_orders):
    assert apply_rules(segment(demo_orders, k=9)) > 0.8


@pytest.mark.parametrize(("size", "shift"), [(1e-9, 0), (1e13, -1e14), (1, 1e9)])
def test_thresholds_survive_printing_at_any_magnitude(size, shift):
    random = np.random.default_rng(0)
    customers = pd.DataFrame(
        {"a": random.normal(size=9000) * size + shift, "born": random.integers(1940, 2005, 9000)}
    )
    result = segment(customers, k=4, k_max=4, features="a,born", rows="customers")
    assert apply_rules(result) > 0.85


def test_a_bound_stays_near_the_members(shared):
    mall = shared / "customers" / "Mall_Customers.csv"
    result = segment(mall, features=["Annual Income (k$)", "Spending Score (1-100)"], k=5)
    assert apply_rules(result) > 0.95
    rich = result.segments[result.segments.name.str.startswith("High annual income")].rule
    assert [int(re.search(r"is (\d+) or more", rule)[1]) >= 60 for rule in rich] == [True, True]
