"""Names are true, distinct and lasting."""

import re

import numpy as np
import pandas as pd

from segmentry import segment
from segmentry.profiles.wording import amount, label, listed, number, percent, plain

END = pd.Timestamp("2025-06-30")
# Orders, their size, and days since the first and the last.
KINDS = {
    "Champions": (20, 300, 700, 5),
    "Loyal": (7, 60, 600, 20),
    "At risk": (4, 90, 300, 150),
    "New": (1, 40, 12, 12),
    "Lapsed": (1, 30, 550, 550),
}


def orders_of(kinds, size=80):
    random, lines = np.random.default_rng(0), []
    for kind, (count, value, first, last) in kinds.items():
        for i in range(size):
            days = np.linspace(last, first, count) * random.uniform(0.85, 1.15)
            dates = END - pd.to_timedelta(days.round(), "D")
            lines += [
                (f"{kind}/{i}", day, round(value * random.uniform(0.8, 1.2), 2)) for day in dates
            ]
    return pd.DataFrame(lines, columns=["customer_id", "order_date", "amount"])


def names_by_kind(result):
    customers = result.customers
    return dict(
        zip(customers.customer_id.str.split("/").str[0], customers.segment_name, strict=True)
    )


def test_planted_kinds_of_customer_get_their_own_names():
    assert names_by_kind(segment(orders_of(KINDS), k=5)) == {kind: kind for kind in KINDS}


def test_nobody_is_at_risk_or_new_in_a_shop_of_weekly_regulars():
    kinds = {
        name: (count, 20, 400, last)
        for name, count, last in [("a", 9, 8), ("b", 25, 4), ("c", 60, 1)]
    }
    names = " ".join(segment(orders_of(kinds, 30), k=3).segments.name)
    assert not any(word in names for word in ("risk", "Lapsed", "New"))


def test_a_long_silence_is_judged_by_the_rhythm_of_the_business():
    yearly = {
        "on time": (5, 50, 1760, 300),
        "just gave": (5, 50, 1480, 20),
        "gone": (1, 9, 2e3, 2e3),
    }
    yearly["again"] = yearly["just gave"]
    names = names_by_kind(segment(orders_of(yearly, 40), k=3))
    assert not any(word in names["on time"] for word in ("risk", "Lapsed", "quiet"))
    assert names["gone"] == "Lapsed"

    # Most have cancelled, so that 200 days away is less than the median customer's.
    monthly = {"active": (20, 30, 590, 10), "left": (8, 30, 410, 200), "early": (2, 30, 730, 700)}
    monthly |= {"early too": monthly["early"], "and these": monthly["early"]}
    result = segment(orders_of(monthly, 40), k=3)
    assert names_by_kind(result)["left"].startswith("Lapsed")
    assert result.segments.description.str.contains("about (?:29|30|31) days apart").sum() == 2


def test_a_description_owns_up_to_members_who_have_left():
    kinds = {str(i): (12, 30, last + 330, last) for i, last in enumerate((10, 20, 400))}
    orders = orders_of(kinds | {"small": (1, 5, 30, 30)}, 30)
    top, small = segment(orders, k=2, features="spending,frequency").segments.description
    assert "but a quarter have been away" in top
    assert "quarter" not in small


def test_the_best_customers_are_champions_though_a_third_are_overdue():
    best = {str(i): (30, 90, last + 580, last) for i, last in enumerate((10, 20, 80))}
    orders = orders_of(best | {f"small {i}": (2, 10, 40, 20) for i in range(4)}, 20)
    assert names_by_kind(segment(orders, k=2, features="spending,frequency"))["2"] == "Champions"


def test_only_those_who_spent_little_get_the_cheap_win_back():
    left = {"good": (10, 40, 700, 400), "fair": (10, 25, 700, 400)}
    kinds = left | {"good too": left["good"], "regular": (9, 20, 300, 10)}
    kinds |= {f"once {i}": (1, 10, 500, 500) for i in range(3)}
    result = segment(orders_of(kinds, 20), k=3, horizon=0)
    names, actions = names_by_kind(result), result.segments.set_index("name").action
    assert names["good"] == names["fair"] == "Lapsed, mid to high value"
    assert "low-cost" not in actions[names["good"]]
    assert "low-cost" in actions[names["once 0"]]


def test_one_time_buyers_of_machines_are_told_from_those_of_parts():
    kinds = {"part": (1, 40, 500, 500), "machine": (1, 2000, 500, 500)}
    kinds |= {"part too": kinds["part"], "regular": (6, 40, 300, 10)}
    names = names_by_kind(segment(orders_of(kinds, 40), k=3))
    assert (names["part"], names["machine"]) == ("Lapsed", "Lapsed, high value")


def test_an_extra_feature_adds_to_a_name_only_where_it_shapes_the_segments():
    random = np.random.default_rng(0)
    rows = [(3000, 20, 10, 1), (400, 8, 20, 1), (400, 8, 20, 9), (30, 1, 500, 1)]
    table = pd.DataFrame(rows * 60, columns=["spending", "frequency", "recency", "complaints"])
    table = (table * random.uniform(0.9, 1.1, table.shape)).round()
    names = set(segment(table, features=list(table), k=4).segments.name)
    assert names == {"Champions", "Loyal", "Loyal, high complaints", "Lapsed"}
    slight = segment(table, features=list(table), k=3, weights="complaints=0.01").segments.name
    assert slight.tolist() == ["Champions", "Loyal", "Lapsed"]


def test_a_customer_tables_names_and_actions_hold_for_members_or_are_left_out(shared):
    result = segment(shared / "customers" / "marketing_campaign.csv", k=5)
    customers = result.customers.query("segment_id > 0")
    columns = {label(column): column for column in customers}
    checked = 0
    for row in result.segments.query("segment_id > 0").itertuples():
        assert "mnt" not in row.name.lower()
        for level, words in re.findall(r"(?:^|, )(high|low) (?!to mid)([^,]+)", row.name.lower()):
            values = customers[columns[words]]
            own = values[customers.segment_id == row.segment_id] - values.median()
            assert (own >= 0 if level == "high" else own <= 0).mean() >= 0.75
            checked += columns[words] in row.rule
    assert checked >= 5
    assert segment(shared / "customers" / "wholesale.csv", k=3).segments.action.isna().all()


def test_segments_that_fit_one_name_get_different_ones():
    lapsed = orders_of({str(value): (1, value, 600, 600) for value in (2, 20, 200, 2000)}, 25)
    active = orders_of({"active": (9, 90, 500, 3)}, 150)
    result = segment(pd.concat([lapsed, active]), k=5, features="spending,recency")
    assert result.segments.name.is_unique
    assert result.segments.name.str.startswith("Lapsed").sum() == 4


def test_other_features_get_plain_names(shared):
    mall = shared / "customers" / "Mall_Customers.csv"
    result = segment(mall, features=["Annual Income (k$)", "Spending Score (1-100)"], k=5)
    levels = [
        ("High", "high"),
        ("High", "low"),
        ("Low", "high"),
        ("Low", "low"),
        ("Medium", "medium"),
    ]
    assert sorted(result.segments.name) == [
        f"{a} annual income, {b} spending score" for a, b in levels
    ]
    assert result.segments.action.nunique() == 4  # Nothing is known to suit the middling.


def test_a_name_lasts_and_its_action_stays_true(cli, ask, tmp_path):
    orders_of(KINDS).to_parquet(tmp_path / "orders.parquet")

    def names_after(days):
        as_of = (END + pd.Timedelta(days=days)).date()
        cli(
            "run",
            "orders.parquet",
            "--features",
            "spending,frequency",
            "--k",
            5,
            "--as-of",
            as_of,
            "--horizon",
            0,
            "--refit",
            "never",
        )
        return dict(ask("select segment_id, name from current_segments"))

    first = names_after(0)
    assert names_after(7) == first
    [new] = [id_ for id_, name in first.items() if name == "New"]
    cli("rename", 1, "New whales")
    [(action,)] = ask("select action from current_segments where segment_id = 1")
    later = names_after(400)
    assert later[new] == "New"
    assert later[1] == "New whales"
    assert ask("select action from current_segments where segment_id = 1") != [(action,)]


def test_numbers_and_names_read_as_a_person_writes_them():
    assert [number(n) for n in (3712.4, 12.5, 0.04567, -0.0, 3e20)] == [
        "3,712",
        "12.5",
        "0.0457",
        "0",
        "3e+20",
    ]
    assert [amount(n) for n in (58.5, 3712.4, 0.002)] == ["58.50", "3,712", "0.002"]
    assert [percent(n) for n in (0, 0.001, 0.614, 0.999, 1)] == ["0%", "<1%", "61%", ">99%", "100%"]
    assert [listed(list("abc"[:n])) for n in (1, 2, 3)] == ["a", "a and b", "a, b and c"]
    assert [plain(name) for name in ("Income (k$)", "CASH_ADVANCE", "WebVisits", "PT Fee")] == [
        "income",
        "cash advance",
        "web visits",
        "PT fee",
    ]
    assert [label(name) for name in ("MntFruits", "NumWebVisits", "AVG_BAL", "N", "num_of")] == [
        "spending on fruits",
        "web visits",
        "average balance",
        "n",
        "num of",
    ]


def test_one_order_in_the_window_does_not_make_a_one_time_buyer():
    kinds = {"yearly": (4, 30, 1000, 10), "weekly": (40, 30, 280, 3)}
    result = segment(orders_of(kinds, 40), k=2, window_days=90, features="spending,frequency")
    assert result.customers.frequency.min() == 1
    assert not result.segments.name.str.contains("-time").any()
    assert re.search("about [678] days apart", result.segments.description[0])


def test_a_customer_tables_tenure_is_not_taken_for_days():
    random = np.random.default_rng(0)
    months = np.concatenate([random.integers(20, 30, 100), random.integers(70, 90, 300)])
    customers = pd.DataFrame({"tenure": months, "spending": random.normal(50, 5, 400)})
    segments = segment(customers, k=2, weights="spending=0.1").segments
    assert not segments.name.str.contains("New").any()
    assert "day" not in " ".join([*segments.rule, *segments.description])
