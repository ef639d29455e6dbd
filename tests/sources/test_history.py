"""The relations that the reader ends at."""

from datetime import date
from decimal import Decimal

import pytest

from segmentry import sql
from segmentry.settings.source import SourceSettings
from segmentry.sources.reading import open_source

SHOP = """
    customer;order;date;quantity;price;sku;size;shipped;country{}
    a;1;05.01.2024;2;1,50;100;40;13.01.2024;DE{}
    a;1;05.01.2024;1;4,00;101;41;13.01.2024;DE{}
    b;2;20.01.2024;3;2,00;100;40;;FR{}
    b;3;22.01.2024;-3;2,00;100;40;;FR{}
    c;4;25.02.2024;1;9,00;101A;42;26.02.2024;DE{}
    ;5;25.02.2024;1;5,00;100;40;;DE{}
"""
ORDERS = "(select customer as customer_id, * from orders natural join customer_ids)"
PLAIN = SHOP.format(*[""] * 7)
WITH_STATUS = SHOP.format(";status", ";paid", ";paid", ";paid", ";paid", ";cancelled", ";paid")


@pytest.fixture
def ask(write, monkeypatch):
    """Runs SQL as if it were a file of sql/marts."""
    render = sql.render
    monkeypatch.setattr(
        sql, "render", lambda name, /, **context: name if " " in name else render(name, **context)
    )

    def tables(content, *queries, day=None, **options):
        with open_source([write(content)], SourceSettings(**options)) as source:
            return [source.orders(day).query(query) for query in queries]

    return tables


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_orders_hold_all_history_up_to_the_day_whatever_the_window(ask):
    query = f"select customer_id, amount, is_purchase, market from {ORDERS} order by date"
    (late,) = ask(PLAIN, query, window_days=3, per="country")
    (early,) = ask(PLAIN, query, day=date(2024, 1, 21))
    assert rows(late) == [
        ("a", 7, True, "DE"), ("b", 6, False, "FR"), ("b", -6, False, "FR"), ("c", 9, True, "DE")
    ]  # fmt: skip
    assert rows(early) == [("a", 7, True, None), ("b", 6, True, None)]
    assert isinstance(late["amount"][0].as_py(), Decimal)


def test_text_columns_of_lines_are_typed_unless_they_hold_codes(ask):
    (found,) = ask(
        PLAIN,
        "select sum(quantity * price), count(distinct sku), max(size), max(shipped)::date "
        "from order_lines",
    )
    assert rows(found) == [(16, 3, 42, date(2024, 2, 26))]


@pytest.mark.parametrize(("content", "of_c"), [(PLAIN, [("c", 9)]), (WITH_STATUS, [])])
def test_lines_and_orders_add_up_alike(ask, content, of_c):
    sums = (
        "select customer_id, sum(amount) as spent from {} group by 1 having spent <> 0 order by 1"
    )
    for found in ask(content, sums.format("order_lines"), sums.format(ORDERS)):
        assert rows(found) == [("a", 7), *of_c]


def test_an_orders_total_is_spread_over_its_lines_by_their_worth(ask):
    shop = """
        order,customer,date,order total,item,quantity,price
        1,a,2024-01-05,100.00,pot,1,10
        1,a,2024-01-05,,pan,2,10
        2,b,2024-01-06,7.00,pot,1,10
    """
    (found,) = ask(shop, "select item, amount::double, order_id from order_lines order by all")
    assert rows(found) == [("pan", 66.67, "1"), ("pot", 7, "2"), ("pot", 33.33, "1")]
