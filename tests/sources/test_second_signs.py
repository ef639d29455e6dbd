"""A reading that drops, subtracts or merges rows needs a second sign. Each kind of file here has
an innocent look-alike beside it, and each is read both whole and streamed."""

import re
import shlex
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pytest

from segmentry.errors import InputError
from segmentry.sources.readers import delimited

DAY, SECOND = pd.Timedelta(days=1), pd.Timedelta(seconds=1)
KINDS, CONFLICTS = {}, {}


@dataclass
class Export:
    rows: pd.DataFrame
    spending: float
    purchases: int | None = None
    as_of: date | None = None
    says: str = ""


def kind(make):
    KINDS[make.__name__] = make
    return make


def conflict(make):
    CONFLICTS[make.__name__] = make
    return make


def orders(draw, count=300, customers=60):
    """One row an order, over a year."""
    at = pd.Timestamp("2024-01-01") + np.sort(draw.integers(0, 365 * 86400, count)) * SECOND
    return pd.DataFrame({
        "order_id": [f"N{number}" for number in range(count)],
        "customer_id": [f"c{number}" for number in draw.integers(0, customers, count)],
        "date": at,
        "amount": draw.integers(500, 9000, count) / 100,
    })  # fmt: skip


def lines(draw):
    """One to four lines an order."""
    rows = orders(draw)
    rows = rows.loc[rows.index.repeat(draw.integers(1, 5, len(rows)))].reset_index(drop=True)
    return rows.assign(
        amount=draw.integers(500, 9000, len(rows)) / 100,
        sku=[f"S{number}" for number in draw.integers(0, 5000, len(rows))],
    )


def priced(draw):
    rows = lines(draw).rename(columns={"amount": "unit_price"})
    rows["quantity"] = draw.integers(1, 5, len(rows))
    return rows, rows.unit_price * rows.quantity


def some(draw, rows, share):
    return draw.random(len(rows)) < share


def together(*frames):
    return pd.concat(frames, ignore_index=True)


def later(rows, days=3, **changes):
    return rows.assign(order_id="X" + rows.order_id, date=rows.date + days * DAY, **changes)


def for_each_order(rows, values):
    return rows.order_id.map(dict(zip(rows.order_id.unique(), values, strict=False)))


@kind
def return_fares_are_sales(draw):
    rows = orders(draw).assign(
        type=draw.choice(["One way", "Return", "Day pass"], 300, p=[0.5, 0.25, 0.25])
    )
    return Export(rows, rows.amount.sum(), 300, says="counted as a sale")


@kind
def returns_of_earlier_sales_are_refunds(draw):
    rows = orders(draw).assign(type=draw.choice(["Web", "Shop"], 300))
    back = later(rows[some(draw, rows, 0.15)], type="Return")
    back["amount"] = (back.amount / 3).round(2)
    return Export(together(rows, back), rows.amount.sum() - back.amount.sum(), 300)


@kind
def a_product_with_a_status_word_in_its_name_is_sold(draw):
    names = ["Eye test", "Hearing test", "Cancellation cover", "Draft beer", "Frames"]
    rows = orders(draw).assign(sale_type=draw.choice(names, 300))
    return Export(rows, rows.amount.sum(), 300)


@kind
def trial_orders_beside_orders_are_left_out(draw):
    rows = orders(draw).assign(order_type=draw.choice(["Order", "Test order"], 300, p=[0.9, 0.1]))
    return Export(rows, rows.amount[rows.order_type == "Order"].sum())


@kind
def an_ended_subscription_keeps_its_payments(draw):
    rows = orders(draw)
    end = rows.groupby("customer_id").date.transform("max") + 9 * DAY
    rows["canceled_on"] = end.dt.date.where(rows.customer_id < "c3")
    return Export(rows, rows.amount.sum(), 300, says="end of a subscription")


@kind
def a_subscriptions_state_is_not_its_payments(draw):
    rows = orders(draw)
    rows["status"] = np.select(
        [rows.customer_id < "c2", rows.customer_id < "c3"], ["cancelled", "expired"], "active"
    )
    return Export(rows, rows.amount.sum(), 300)


@kind
def orders_cancelled_within_days_are_left_out(draw):
    rows = orders(draw).assign(status="paid")
    rows["cancelled_at"] = (rows.date + 2 * DAY).where(some(draw, rows, 0.1))
    return Export(rows, rows.amount[rows.cancelled_at.isna()].sum())


@kind
def cancelling_documents_reverse_sales_once(draw):
    rows = orders(draw).assign(status="Bezahlt")
    undone = some(draw, rows, 0.12)
    documents = later(rows[undone], status="Storniert", amount=-rows.amount[undone])
    rows.loc[undone & some(draw, rows, 0.3), "status"] = "Storniert"
    return Export(together(rows, documents), rows.amount[~undone].sum(), 300 - undone.sum())


@kind
def a_cancelled_refund_is_not_subtracted(draw):
    rows = orders(draw).assign(type="Sale", status="completed")
    back = later(rows[:20], type="Refund", status="cancelled", amount=-rows.amount[:20])
    return Export(together(rows, back), rows.amount.sum(), 300)


@kind
def a_history_of_statuses_is_one_order(draw):
    rows = orders(draw).assign(status="paid")
    shipped = rows[:250].assign(status="shipped", date=rows.date + 2 * DAY)
    cancelled = rows[280:].assign(status="cancelled", date=rows.date + DAY)
    return Export(together(rows, shipped, cancelled), rows.amount[:280].sum(), 280)


@kind
def a_weekly_plan_under_one_id_is_many_purchases(draw):
    first = orders(draw, 60).rename(columns={"amount": "order_total"}).assign(status="paid")
    rows = together(*(first.assign(date=first.date + 7 * week * DAY) for week in range(5)))
    rows.loc[70::40, "status"] = "refunded"
    return Export(rows, rows.order_total[rows.status == "paid"].sum(), 294)


@kind
def receipt_numbers_that_restart_link_nothing(draw):
    rows = orders(draw, 600, 10).assign(status="paid")
    rows["order_id"] = rows.groupby(rows.date.dt.date).cumcount() + 1
    rows.loc[::20, "status"] = "refunded"
    return Export(rows, rows.amount[rows.status == "paid"].sum(), 570)


@kind
def a_placeholder_is_no_order_id(draw):
    rows = orders(draw, 400, 12)
    rows["date"] = rows.date.dt.to_period("M").dt.start_time
    rows.loc[::4, "order_id"], rows.loc[1::8, "order_id"] = "Manual", "0"
    return Export(rows, rows.amount.sum(), 400, says="placeholder")


@kind
def equal_seats_are_each_paid_for(draw):
    rows = lines(draw).drop(columns=["amount", "sku"])
    rows["price"] = for_each_order(rows, draw.choice([12, 15, 40], 300))
    return Export(rows.assign(quantity=1, total=rows.price), rows.price.sum(), 300)


@kind
def a_total_that_its_lines_add_up_to_counts_once(draw):
    rows, worth = priced(draw)
    rows["amount"] = (worth.groupby(rows.order_id).transform("sum") + 4.5).round(2)
    return Export(rows, worth.sum() + 300 * 4.5, 300, says="counted once an order")


@kind
def an_amount_that_grows_with_the_lines_is_the_orders(draw):
    rows = lines(draw)
    total = rows.groupby("order_id").amount.transform("sum").round(2)
    return Export(rows.assign(amount=total), rows.amount.sum(), 300)


@kind
def an_orders_total_counts_once_though_its_lines_ship_on_other_days(draw):
    rows = lines(draw)
    rows["order_total"] = rows.groupby("order_id").amount.transform("sum").round(2)
    rows.loc[rows.order_id.duplicated() & some(draw, rows, 0.2), "date"] += 2 * DAY
    return Export(rows.drop(columns="amount"), rows.amount.sum(), 300)


@kind
def payments_joined_to_items_count_once_each(draw):
    items = lines(draw).rename(columns={"amount": "price"})
    total = items.groupby("order_id").price.sum().round(2)
    cards = total.reset_index(name="payment_amount").assign(payment_no=1)
    vouchers = [cards[:30].assign(payment_no=number, payment_amount=5) for number in (2, 3)]
    payments = together(cards, *vouchers)
    return Export(items.merge(payments), payments.payment_amount.sum(), 300)


@kind
def lines_joined_to_shipments_count_once(draw):
    rows = lines(draw)
    rows["line_no"] = rows.groupby("order_id").cumcount() + 1
    split = rows[rows.order_id.str.endswith("3")]
    joined = together(rows.assign(parcel=1), split.assign(parcel=2)).sort_values("date")
    return Export(joined, rows.amount.sum(), 300)


@kind
def lines_keep_their_own_refunds_under_a_repeated_total(draw):
    rows = lines(draw)
    rows["refund"] = (rows.amount / 2).round(2) * some(draw, rows, 0.1)
    rows["total"] = rows.groupby("order_id").amount.transform("sum").round(2)
    return Export(rows.drop(columns="amount"), rows.amount.sum() - rows.refund.sum(), 300)


@kind
def an_orders_refund_on_each_line_counts_once(draw):
    rows = lines(draw)
    refunds = draw.choice([0, 2, 3.5], 300, p=[0.8, 0.1, 0.1])
    return Export(
        rows.assign(refund=for_each_order(rows, refunds)), rows.amount.sum() - refunds.sum()
    )


@kind
def each_lines_own_refund_counts(draw):
    rows = lines(draw)
    rows["refund"] = 2.0 * some(draw, rows, 0.4)
    return Export(rows, rows.amount.sum() - rows.refund.sum())


@kind
def receipts_of_several_lines_sent_again_count_once(draw):
    rows = lines(draw)
    again = rows[rows.order_id.isin(["N7", "N8", "N100", "N200"])]
    both = together(rows, again.assign(date=again.date + 40 * SECOND))
    return Export(both.assign(event_id=range(len(both))), rows.amount.sum(), 300)


@kind
def items_scanned_one_by_one_all_count(draw):
    rows = lines(draw)
    rows = together(rows, rows[some(draw, rows, 0.1)])
    rows["date"] += rows.groupby("order_id").cumcount() * SECOND
    return Export(rows, rows.amount.sum())


@kind
def events_without_ids_sent_again_count_once(draw):
    rows = orders(draw).drop(columns="order_id")
    return Export(
        together(rows, rows[::30].assign(date=rows.date + 9 * SECOND)), rows.amount.sum(), 300
    )


@kind
def an_order_row_that_is_there_twice_counts_once(draw):
    rows = orders(draw)
    return Export(together(rows, rows[::40]), rows.amount.sum(), 300, says="--duplicates keep")


@kind
def a_receipt_sent_again_after_midnight_counts_once(draw):
    rows = orders(draw)
    rows.loc[9, "date"] = pd.Timestamp("2024-03-01 23:59:50")
    again = rows[9:10].assign(date=rows.date + 30 * SECOND)
    return Export(together(rows, again), rows.amount.sum(), 300)


@kind
def pasted_exports_count_once_as_the_latest_has_them(draw):
    rows = lines(draw).assign(status="paid")
    rows["date"] = rows.date.dt.date
    rows = together(rows, rows[5::50]).sort_values("date", kind="stable")
    number = rows.order_id.str[1:].astype(int)
    now = rows.assign(status=rows.status.mask(number == 190, "cancelled"))
    exports = (rows[number < 100], rows[number < 200], now)
    pasted = together(*(own.assign(batch=n) for n, own in enumerate(exports)))
    pasted = pasted.reset_index(names="id")
    return Export(pasted, now.amount[now.status == "paid"].sum(), 299)


@kind
def an_overlap_of_weeks_without_order_ids_counts_once(draw):
    rows = orders(draw).drop(columns="order_id")
    return Export(together(rows[:160], rows[140:]), rows.amount.sum(), 300)


@kind
def scattered_duplicate_lines_stay(draw):
    rows = lines(draw)
    rows = together(rows, rows[some(draw, rows, 0.08)])
    return Export(rows, rows.amount.sum(), 300, says="exact duplicate rows were kept")


@kind
def a_discount_comes_off_as_a_fraction(draw):
    rows, worth = priced(draw)
    rows["Discount"] = draw.choice([0, 0.05, 0.2], len(rows))
    return Export(rows, (worth * (1 - rows.Discount)).sum())


@kind
def a_discount_comes_off_as_a_percentage(draw):
    rows, worth = priced(draw)
    percent = draw.choice([0, 10, 25], len(rows))
    return Export(
        rows.assign(discount=[f"{p}%" if p else "" for p in percent]),
        (worth * (1 - percent / 100)).sum(),
    )


@kind
def an_orders_discount_on_each_line_comes_off_once(draw):
    rows, worth = priced(draw)
    off = draw.choice([0, -2, -4.5], 300)
    return Export(rows.assign(discount_amount=for_each_order(rows, off)), worth.sum() + off.sum())


@kind
def a_discount_that_the_price_allows_for_is_not_taken_again(draw):
    rows, worth = priced(draw)
    rows["discount_amount"] = draw.choice([0, 1, 2.5], len(rows))
    return Export(rows.assign(list_price=rows.unit_price + rows.discount_amount), worth.sum())


@kind
def a_discount_beside_a_total_is_in_it_already(draw):
    rows, worth = priced(draw)
    total = (0.9 * worth).round(2)
    return Export(rows.assign(discount=0.1, line_total=total), total.sum())


@kind
def lines_under_an_order_belong_to_it_and_subtotals_do_not(draw):
    rows = lines(draw).assign(status="paid")
    rows.loc[rows.order_id == "N3", "status"] = "cancelled"
    spent = rows.amount[rows.status == "paid"].sum()
    rows.loc[rows.order_id.duplicated(), ["order_id", "customer_id", "date", "status"]] = None
    rows = together(rows[:50], pd.DataFrame({"amount": [123.0]}), rows[50:])
    return Export(rows, spent, 299)


@kind
def stray_dates_do_not_move_the_as_of_date(draw):
    rows = orders(draw)
    last = rows.date.max().date()
    rows.loc[[100, 250], "date"] += pd.DateOffset(years=1)
    return Export(rows, rows.amount.drop([100, 250]).sum(), 298, last, says="--as-of 2025-")


@kind
def a_seasons_first_order_is_no_stray(draw):
    rows = orders(draw)
    rows = rows[rows.date.dt.month.isin([1, 2, 3, 11, 12])]
    rows = together(rows.assign(date=rows.date - 366 * DAY), later(rows[rows.date.dt.month < 4], 0))
    rows.loc[len(rows)] = ["new", "c1", pd.Timestamp("2024-11-02"), 30]
    return Export(rows, rows.amount.sum(), as_of=date(2024, 11, 2))


@kind
def barcodes_are_not_amounts(draw):
    rows = orders(draw)
    rows.loc[[10, 20], "amount"] = [5012345678900, 96385074]
    return Export(rows, rows.amount.drop([10, 20]).sum(), 298, says="line 12")


@kind
def a_large_order_is_an_order(draw):
    rows = orders(draw)
    rows.loc[10, "amount"] = 9000
    return Export(rows, rows.amount.sum(), 300)


@kind
def ids_with_one_order_each_are_pointed_out(draw):
    rows = orders(draw).assign(customer_id=range(1000, 1300))
    return Export(rows, rows.amount.sum(), says="only one order")


@conflict
def a_discount_of_ten(draw):
    rows, worth = priced(draw)
    rows["unit_price"] += 20
    worth += 20 * rows.quantity
    rows["discount"] = draw.choice([0, 5, 10], len(rows))
    return rows, worth.sum() - rows.discount.sum(), (worth * (1 - rows.discount / 100)).sum()


@conflict
def a_total_from_a_price_list(draw):
    rows = lines(draw).drop(columns="amount")
    prices = draw.choice([12, 15, 40], 300)
    rows["total"] = for_each_order(rows, prices)
    return rows, prices.sum(), rows.total.sum()


@conflict
def an_order_above_all_others_together(draw):
    rows = orders(draw)
    rows.loc[10, "amount"] = 50_000
    return rows, rows.amount.sum() - 50_000, rows.amount.sum()


@conflict
def mostly_returned(draw):
    rows = orders(draw).assign(status=draw.choice(["Returned", "Out"], 300, p=[0.9, 0.1]))
    return rows, rows.amount.sum(), rows.amount[rows.status == "Out"].sum()


@conflict
def mostly_flagged_as_returned(draw):
    rows = orders(draw).assign(returned=draw.choice(["yes", "no"], 300, p=[0.9, 0.1]))
    return rows, rows.amount.sum(), rows.amount[rows.returned == "no"].sum()


@conflict
def refunds_that_follow_no_sale(draw):
    rows = orders(draw).assign(is_return=draw.choice([0, 1], 300, p=[0.7, 0.3]))
    return rows, (rows.amount * (1 - 2 * rows.is_return)).sum(), rows.amount.sum()


@conflict
def cancellations_half_a_year_on(draw):
    rows = orders(draw)
    rows["cancelled_at"] = (rows.date + 180 * DAY).where(some(draw, rows, 0.2))
    return rows, rows.amount.sum(), rows.amount[rows.cancelled_at.isna()].sum()


def spent(found):
    return pytest.approx(sum(found["spending"].values()), abs=0.011)


@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("name", KINDS)
def test_an_export_is_read_as_a_careful_person_would(read, monkeypatch, seed, name, is_streamed):
    if is_streamed:
        monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", 0)
        monkeypatch.setattr("segmentry.sources.parsing.table._HEAD_ROWS", 100)
    export = KINDS[name](np.random.default_rng([seed, is_streamed]))
    found = read(export.rows.to_csv(index=False))
    assert export.spending == spent(found)
    assert export.purchases in (None, sum(found["frequency"].values()))
    assert export.as_of in (None, found.customers.as_of)
    assert export.says in found.notes
    assert found.rows == len(export.rows)


@pytest.mark.parametrize("name", CONFLICTS)
def test_a_refusal_shows_each_total_and_the_option_that_gives_it(read, seed, name):
    rows, *totals = CONFLICTS[name](np.random.default_rng(seed))
    with pytest.raises(InputError) as refusal:
        read(rows.to_csv(index=False))
    readings = re.findall(r"spent (\S+): pass (.*?)\.(?= If |$)", str(refusal.value))
    for total, (shown, command) in zip(totals, readings, strict=True):
        option, value = shlex.split(command)
        assert float(shown.replace(",", "")) == pytest.approx(total, abs=0.011)
        options = {option[2:].replace("-", "_"): value}
        assert total == spent(read(rows.to_csv(index=False), **options))


@pytest.fixture
def seed():
    return 0
