"""What the numbers of order lines mean."""

import random
from collections import defaultdict
from datetime import date, datetime, timedelta

import duckdb
import pyarrow as pa
import pytest

from segmentry.errors import InputError
from segmentry.settings.source import SourceSettings
from segmentry.sources.engine import open_engine
from segmentry.sources.reading import open_source

HEADER = "customer,order,date,amount\n"


def test_an_order_is_one_purchase_and_a_full_refund_reverses_it(read):
    found = read(
        HEADER
        + "".join(f"five,1,2024-01-05,{n}\n" for n in range(1, 6))
        + "back,2,2024-01-05,80\nback,3,2024-01-09,-80\n"
        + "may,4,2024-05-01,3\nmay,5,2024-12-01,9000\nmay,6,2024-12-02,-9000\n"
        + "flat,7,2024-02-01,15\n" * 3
        + "twice,8,2024-03-01,5\ntwice,9,2024-03-01,6\nlate,10,2099-01-01,7\n"
    )
    assert found["spending"] == {"five": 15, "back": 0, "may": 3, "flat": 45, "twice": 11}
    assert found["frequency"] == {"five": 1, "back": 0, "may": 1, "flat": 1, "twice": 2}
    assert found["recency"]["may"] == (date(2024, 12, 2) - date(2024, 5, 1)).days
    assert found["reason"]["back"] == "no purchase"
    assert found.excluded == {"after the as-of date": (1, 7)}
    assert "2 exact duplicate rows" in found.notes


def test_ids_stay_as_spelled_and_placeholders_are_nobody(read):
    ids = ["00123", "123", "12E3", "Kim@Example.com ", "kim@example.com", "=1+1", "", "NA", "NULL"]
    found = read(HEADER + "".join(f"{c},{i},2024-01-05,{i + 1}\n" for i, c in enumerate(ids)))
    assert found["spending"] == {"00123": 1, "123": 2, "12E3": 3, "kim@example.com": 9, "=1+1": 6}
    assert found.excluded == {"no customer id": (3, 24)}
    assert found.lines == {"no customer id": [8, 9, 10]}
    assert read(HEADER + "17850.0,1,2024-01-05,1\n12.0,2,2024-01-05,1\n").ids == ["12", "17850"]


def test_zero_is_a_guest_only_when_it_dwarfs_everyone(read):
    rows = "".join(f"{i % 5},{i},2024-01-05,{i + 1}\n" for i in range(20))
    assert "0" in read(HEADER + rows).ids
    guests = "".join(f"0,g{i},2024-01-05,1\n" for i in range(40))
    assert "0" not in read(HEADER + rows + guests).ids


def plainly(rows, as_of, window):
    """The definitions, one customer at a time."""
    start = as_of - timedelta(window - 1) if window else date.min
    orders, spending = defaultdict(lambda: defaultdict(list)), defaultdict(int)
    for customer, order, at, cents in rows:
        if at.date() <= as_of:
            orders[customer][order].append((at, cents))
            spending[customer] += cents * (at.date() >= start)
    found = {}
    for customer, own in orders.items():
        events = []
        for lines in own.values():
            by_day = defaultdict(list)
            for at, cents in lines:
                by_day[at.date()].append((at, cents))
            dated = [(min(day)[0], sum(cents for _, cents in day)) for day in by_day.values()]
            sales = [event for event in dated if event[1] > 0]
            if not sales or all(total >= 0 for _, total in dated):
                events += dated
            elif sum(total for _, total in dated) > 0:
                events += [(at, total + 0.5) for at, total in sales]  # No other refund matches it.
        purchases = []
        for at, total in sorted(events, key=lambda event: (event[0], event[1] < 0)):
            if total > 0:
                purchases.append((at.date(), total))
            elif earlier := [purchase for purchase in purchases if purchase[1] == -total]:
                purchases.remove(earlier[-1])
        days = [(as_of - day).days for day, _ in purchases]
        found[customer] = {
            "spending": spending[customer] / 100,
            "frequency": sum(day >= start for day, _ in purchases),
            "recency": min(days, default=None),
            "tenure": max(days, default=None),
        }
    return found


@pytest.mark.parametrize("window", [None, 20])
def test_measures_match_their_definitions_at_any_date(window):
    draw, rows = random.Random(window), []
    for order in range(900):
        customer = f"c{draw.randrange(70)}"
        at = datetime(2024, 1, 1) + timedelta(hours=6 * draw.randrange(240))
        for _ in range(draw.choice([1, 1, 1, 2])):
            rows.append((customer, order, at, draw.choice([10, 20, 30, -10, -20, -30, 0])))
            at += timedelta(days=draw.choice([0, 0, 4]))
    draw.shuffle(rows)
    names = ["customer_id", "order_id", "order_date", "amount"]
    table = pa.Table.from_pylist(
        [dict(zip(names, (*row[:3], row[3] / 100), strict=True)) for row in rows]
    )
    with open_source([table], SourceSettings(window_days=window)) as source:
        for as_of in (source.period()[1], date(2024, 2, 10), date(2024, 1, 15)):
            found = source.customers(as_of)
            values = found.values.select(["spending", "frequency", "recency", "tenure"]).to_pylist()
            ids = found.roster["customer_id"].to_pylist()
            assert dict(zip(ids, values, strict=True)) == plainly(rows, as_of, window)
            assert found.totals["rows"].to_pylist() == [len(rows)]


def test_a_customer_with_no_purchase_in_the_window_stays_as_inactive(read):
    found = read(HEADER + "a,1,2024-01-01,5\nb,2,2024-03-01,7\n", window_days=30)
    assert found["reason"] == {"a": "inactive", "b": None}
    assert found.excluded == {"before the window": (1, 5)}


def test_without_an_order_column_a_timestamp_is_an_order_and_without_dates_a_line(read):
    dated = read("client,date,sales\na,2024-01-01,1\na,2024-01-01,2\na,2024-01-02,3\n")
    undated = read("client,sales\na,1\na,2\nb,3\n")
    assert dated["frequency"] == {"a": 2}
    assert undated["frequency"] == {"a": 2, "b": 1}
    assert undated.customers.features == ("spending", "frequency")


def test_long_ids_that_differ_in_two_places_stay_apart(read):
    ids = [f"STORE00{store}-000000{number}" for store in range(10) for number in range(10)]
    rows = [f"{id_},{id_},2024-01-05,pot,5" for id_ in ids]
    rows += [f"everything,{id_},2024-01-06,{id_},{5 + i}" for i, id_ in enumerate(ids)]
    found = read("\n".join(["customer,order,date,product,amount", *rows]))
    assert found["frequency"] == dict.fromkeys(ids, 1) | {"everything": 100}
    assert found["distinct_products"]["everything"] == 100


@pytest.mark.parametrize("size", [1e15, 1e-12])
def test_huge_and_tiny_amounts_keep_their_digits(read, size):
    found = read(HEADER + f"a,1,2024-01-01,{1.25 * size}\na,2,2024-01-02,{2.5 * size}\n")
    assert found["spending"]["a"] == pytest.approx(3.75 * size, rel=1e-9, abs=0)


REPEATED = "customer,order,date,item,{}\na,1,2024-01-01,x,30\na,1,2024-01-01,y,30\n" + (
    "b,2,2024-01-02,x,8\nb,2,2024-01-02,y,8\nb,2,2024-01-02,z,8\nb,3,2024-01-03,x,1\n"
)


def test_a_repeated_order_total_counts_once_or_is_refused(read):
    found = read(REPEATED.format("Order Total"))
    assert found["spending"] == {"a": 30, "b": 9}
    assert found.excluded == {"order total repeated": (3, 46)}
    with pytest.raises(InputError, match="--amount-per"):
        read(REPEATED.format("amount"))
    assert read(REPEATED.format("amount"), amount_per="order")["spending"] == {"a": 30, "b": 9}
    assert read(REPEATED.format("amount"), amount_per="line")["spending"] == {"a": 60, "b": 25}


def test_an_order_in_two_files_counts_once_as_the_later_has_it(read):
    early = "customer,order,date,amount,status\na,1,2024-01-01,5,paid\na,2,2024-01-02,7,pending\n"
    early += "b,3,2024-01-02,1,paid\nb,3,2024-01-02,1,paid\nb,3,2024-01-02,2,paid\n"
    late = "Status,Amount,Date,Order,Customer\npaid,7,2024-01-02,2,a\npaid,4,2024-01-02,3,b\n"
    late += "paid,2,2024-01-02,3,b\npaid,9,2024-01-09,4,b\n"
    for found in (read(early, late), read(late, early)):
        assert found["spending"] == {"a": 12, "b": 17}
        assert found.excluded == {"also in another file": (2, 9)}


MARKETS = """
    customer,order,date,amount,currency,country,email,category
    a,1,2024-01-01,10,EUR,DE,old@x.com,toys
    a,2,2024-02-01,20,USD,US,,books
    a,2,2024-02-01,1,USD,US,,wine
    b,3,2024-01-05,5,eur,,b@x.com,toys
    ,4,2024-01-05,3,USD,US,,toys
"""


def test_currencies_are_never_added(read):
    with pytest.raises(InputError, match=r"--where.*--per"):
        read(MARKETS)
    with pytest.raises(InputError, match="EUR and USD"):
        read(HEADER + "a,1,2024-01-01,$5.00\na,2,2024-01-02,€6.00\n")
    assert read(MARKETS, where="currency = 'USD'")["spending"] == {"a": 21}
    found = read(MARKETS, per="Currency")
    assert found["market"] == {"a": "USD", "b": "EUR"}
    assert found["spending"] == {"a": 21, "b": 5}
    assert found.customers.totals["amount"].to_pylist() == [15, 24]


def test_carried_columns_take_the_latest_value_or_the_most_money(read):
    one = MARKETS.replace("USD", "EUR")
    found = read(one, keep="EMAIL", describe_by="category", per="country")
    assert found["email"] == {"a": "old@x.com", "b": "b@x.com"}
    assert found["category"] == {"a": "books", "b": "toys"}
    assert found["market"] == {"a": "US", "b": "(none)"}
    with pytest.raises(InputError, match='Did you mean "email"'):
        read(one, keep="emial")


def test_where_sees_text_as_numbers_and_dates(read):
    rows = 'customer,order,date,amount,zip\na,1,13/01/2024,"1.200,50",901\na,2,02/02/2024,9,101\n'
    assert read(rows, where="amount > 100 and zip like '9%'")["spending"] == {"a": 1200.5}
    assert read(rows, where="date >= '2024-02-01'")["spending"] == {"a": 9}
    for wrong in ("nope = 1", "true; drop table head", "amount < 0"):
        with pytest.raises(InputError, match="--where"):
            read(rows, where=wrong)


@pytest.mark.parametrize(("machine", "most"), [("1GB", 1e9), ("50GB", 2.6e9)])
def test_the_default_memory_limit_fits_a_small_machine(monkeypatch, machine, most):
    connect = duckdb.connect
    monkeypatch.setattr(
        duckdb, "connect", lambda config: connect(config=config | {"memory_limit": machine})
    )
    with open_engine() as engine:
        limit = engine.db.sql("select parse_formatted_bytes(current_setting('memory_limit'))")
        assert 0.9 * most < limit.fetchall()[0][0] <= most


@pytest.mark.parametrize("options", [{}, {"window_days": 2}, {"where": "item <> 'x'"}])
def test_the_lines_that_count_add_up_to_each_customers_spending(write, options):
    rows = REPEATED.format("Order Total") + "B@x.com,4,2024-01-03,y,2.5\n,5,2024-01-03,y,1\n"
    with open_source([write(rows)], SourceSettings(**options)) as source:
        roster = source.customers().roster.to_pylist()
        lines = source.lines()
        assert lines.columns[:7] == [
            "customer_id", "order_id", "date", "amount", "customer", "order", "date_source"
        ]  # fmt: skip
        sums = dict(lines.aggregate("customer_id, sum(amount)").fetchall())
    assert sums == {row["customer_id"]: row["spending"] for row in roster if row["spending"]}


@pytest.mark.parametrize("rows", ["orders", "customers"])
def test_kept_columns_of_a_typed_source_keep_their_type(read, rows):
    kept = {"age": [30], "vip": [True], "joined": [date(2020, 1, 2)], "zip": ["01067"]}
    table = pa.table({"customer": ["a"], "amount": [2.5], **kept})
    found = read(table, rows=rows, features="amount" * (rows == "customers"), keep=tuple(kept))
    assert found.customers.values.select(kept).to_pydict() == kept
