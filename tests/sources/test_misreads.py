"""Ordinary files that invite a wrong number."""

import json
from datetime import datetime

import pandas as pd
import pytest

from segmentry.errors import InputError

ORDERS = "customer,order,date,amount"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("buyer-email,amazon-order-id,quantity,item-price,purchase-date", "a,1,3,30,{}"),
        ("ContactName,InvoiceNumber,AccountCode,UnitAmount,LineAmount,Date", "a,1,200,10,30,{}"),
        ("Buyer,Order Value,Order Total,Order Net,Sale Date", "a,25,30,28,{}"),
        ("Buyer Username,Buyer Name,Total Price,Sale Date", "a,Al Bo,30,{}"),
        ("Customer Reference,Customer ID,Order,Total,Date", "PO7,a,1,30,{}"),
        ("Customer PO Number,Client Name,Order,Total,Date", "7,a,1,30,{}"),
        ("CUST_CODE,STORE_CODE,SPEND,SHOP_DATE,BASKET_ID", "a,s,30,{},1"),
        ("id,order_id,customer,amount,amount_refunded,date", "1,7,a,10,0,{0}\n2,7,a,20,0,{0}"),
    ],
)
def test_misleading_headers_give_one_purchase_of_thirty(read, header, row):
    found = read(f"{header}\n{row.format('2024-01-31')}\n")
    assert [found[name] for name in ("spending", "frequency", "recency")] == [
        {"a": 30}, {"a": 1}, {"a": 0}
    ]  # fmt: skip


def test_a_user_who_serves_many_customers_is_not_the_customer(read):
    found = read("User,Client Name,Date,Amount\nadmin,a,2024-01-01,3\nadmin,b,2024-01-02,4\n")
    assert found.ids == ["a", "b"]


def test_float_ids_may_have_a_decimal_comma(read):
    assert read("customer;date;amount\n17850,0;2024-01-01;3,5\n").ids == ["17850"]


def test_a_sheet_may_end_in_a_column_that_is_mostly_empty(read, tmp_path):
    frame = pd.DataFrame({"customer": "a", "order": [1, 2], "amount": [3, 4], "note": None})
    frame.to_excel(path := tmp_path / "orders.xlsx", index=False)
    assert read(path)["spending"] == {"a": 7}


def test_any_amount_may_stand_on_an_orders_first_line_only(read):
    rows = "".join(f"\na,{i},2024-01-01,5" + f"\na,{i},2024-01-01," * 2 for i in range(5))
    assert read(ORDERS + rows)["spending"] == {"a": 25}


def test_an_order_that_is_filtered_out_does_not_set_the_as_of_date(read):
    rows = "a,1,2024-01-01,5,web\nb,2,2024-02-01,6,staff\nb,2,2024-02-01,,\n"
    found = read(f"customer,order,date,total,tag\n{rows}", where="tag <> 'staff'")
    assert found["recency"] == {"a": 0}


def test_refunds_that_begin_late_are_amounts_not_flags(read):
    rows = "".join(f"a,{i},2024-01-01,1,0\n" for i in range(2100))
    assert read(f"{ORDERS},refunded\n{rows}b,x,2024-01-01,10,2.5\n")["spending"]["b"] == 7.5


def test_an_orders_last_status_holds(read):
    found = read(
        "customer,order,date,order total,status\na,1,2024-01-01,8,pending\na,1,2024-01-02,8,paid\n"
    )
    assert found["spending"] == {"a": 8}


def test_a_billing_email_stands_in_for_a_missing_one(read):
    found = read("customer_email,billing_email,order,total\na@x.com,c@x.com,1,5\n,b@x.com,2,6\n")
    assert found.ids == ["a@x.com", "b@x.com"]


def test_dated_sales_with_no_known_customer_are_not_taken_for_customers(read):
    with pytest.raises(InputError, match="--customer"):
        read("Date,Ref,Name,Amount,Balance\n2024-01-01,1,a,5.5,5.5\n2024-01-02,2,a,6,11.5\n")


@pytest.mark.parametrize(
    ("columns", "first", "second", "spending"),
    [
        ("status", "paid", "2,2024-01-03,30,Not Completed", 80),
        ("status", "paid", "1,2024-01-03,30,refunded", 50),
        ("status", "paid", "1,2024-01-01,30,refunded", 80),
        ("Current Status", "completed", "2,2024-01-03,30,cancelled", 80),
        ("Statut de la commande", "payée", "2,2024-01-03,30,annulée", 80),
        ("Cancelled", "Not cancelled", "2,2024-01-03,30,Cancelled", 80),
        ("type", "Invoice", "2,2024-01-03,30,Credit", 50),
        ("type", "Invoice", "2,2024-01-03,-80,Payment", 80),
        ("is_return", "0", "2,2024-01-03,30,1", 50),
        ("refunded_at", "", "2,2024-01-03,30,2024-01-09", 80),
        (
            "Amount Refunded,Disputed Amount,Dispute Status",
            "0,80,won",
            "2,2024-01-03,30,0,20.5,lost",
            89.5,
        ),
        ("note", "x", "2,2024-01-03, $ -   ,x", 80),
        ("refund_items", "5", "2,2024-01-03,30,amount:10|reason:total: 3 broken", 95),
        ("note", "x", "2,2024-01-03,'-30,x", 50),
    ],
)
def test_only_money_that_was_kept_counts(read, columns, first, second, spending):
    found = read(f"{ORDERS},{columns}\na,1,2024-01-01,80,{first}\na,{second}\n")
    assert found["spending"] == {"a": spending}


@pytest.mark.parametrize("name", ["shop_currency", "unit"])
def test_currencies_under_another_name_are_not_added(read, name):
    with pytest.raises(InputError, match="EUR and USD"):
        read(f"{ORDERS},{name}\na,1,2024-01-01,3,USD\nb,2,2024-01-02,8,EUR\n")


def test_id_zero_with_several_emails_is_several_guests(read):
    found = read(f"{ORDERS},email\n0,1,2024-01-01,3,a@x.com\n0,2,2024-01-02,8,b@x.com\n")
    assert found["spending"] == {"a@x.com": 3, "b@x.com": 8}


def test_subtotals_and_sums_are_not_customers(read):
    found = read("customer,amount\na,3\na,4\nTotal for a,7\nb,1\nAll customers,8\n")
    assert found["spending"] == {"a": 7, "b": 1}


def test_companies_with_a_date_are_still_customers(read):
    found = read("Company,Dt_Signed,staff,revenue\nA,2020-01-01,30,1.5\nB,2020-01-02,40,4\n")
    assert found["revenue"] == {"A": 1.5, "B": 4}


@pytest.mark.parametrize("stream_above", [0, 2**26])
def test_a_slip_into_an_empty_last_column_is_left_out(read, monkeypatch, stream_above):
    monkeypatch.setattr("segmentry.sources.readers.delimited.STREAM_ABOVE_BYTES", stream_above)
    rows = "".join(f"a,{i},2024-01-01,1,\n" for i in range(100))
    found = read(f"{ORDERS},note\n{rows}b,x,2024-01-01,1,234.50,\n")
    assert (found.ids, found.lines) == (["a"], {"values in the wrong columns": [102]})


def test_a_remark_beside_the_table_is_no_slip(read):
    found = read(f"{ORDERS},,\na,1,2024-01-01,3,,check\na,2,2024-01-02,4,,\nb,3,2024-01-02,4,,\n")
    assert found["spending"] == {"a": 7, "b": 4}


def test_overlap_is_found_despite_row_numbers_spelling_and_a_new_status(read):
    header = ",customer,date,amount,status,weight\n"
    found = read(
        header + "0,a,2024-01-01,3,paid,1\n1,a,2024-01-02,5,paid,2.5\n",
        header + "0,a,2024-01-02,5.00,cancelled,2.50\n1,a,2024-01-03,7.00,paid,1\n",
    )
    assert found["spending"] == {"a": 10}


def test_times_in_any_spelling_keep_their_day(read):
    days = [
        "20240131T231500Z", "30JAN2024:10:00:00", "29-JAN-24 10.00.00.000000 PM",
        "28.01.2024 10h15", "samedi 27 janvier 2024", "2024-01-26 23:00:00 America/New_York",
    ]  # fmt: skip
    found = read(ORDERS + "".join(f"\nc{i},{i},{day},5" for i, day in enumerate(days)))
    assert list(found["recency"].values()) == list(range(len(days)))


def test_a_typed_time_keeps_the_day_of_its_own_zone(read, tmp_path):
    times = pd.DatetimeIndex([datetime(2024, 1, 31, 23)], tz="America/Los_Angeles")
    frame = pd.DataFrame({"customer": "a", "amount": 5.0}, index=times)
    frame.reset_index(names="date").to_parquet(path := tmp_path / "orders.parquet")
    assert {str(read(source).customers.as_of) for source in (frame, path)} == {"2024-01-31"}


def test_json_may_be_wrapped_and_a_broken_line_is_named(read):
    orders = [{"customer": "a", "order": i, "date": "2024-01-01", "amount": 1} for i in range(100)]
    assert read(json.dumps({"orders": orders, "page": 1}) + "\n")["spending"] == {"a": 100}
    found = read("\n\n".join(map(json.dumps, orders)) + '\n{"customer": "a", "ord')
    assert (found["spending"], *found.lines.values()) == ({"a": 100}, [200])


@pytest.mark.parametrize(
    ("name", "values"),
    [("Membership", ["Gold", "Silver"]), ("household", "1234"), ("no_of_order", "1234")],
)
def test_an_attribute_does_not_make_customers_into_orders(read, name, values):
    key = "customer_id" if "order" in name else "ID"
    rows = "".join(
        f"\n{i},{i * 7.5},{values[i % len(values)]},+49{i + 1}0000000" for i in range(40)
    )
    found = read(f"{key},spend,{name},whatsapp{rows}")
    assert (found.customers.rows, len(found.ids)) == ("customers", 40)
    assert "whatsapp" not in found.customers.features


def test_codes_that_share_a_word_with_measures_are_not_features(read):
    header = "id,spend_mobile,sales_region,size_code,sales_rep,Postleitzahl,phone_home,last_order"
    rows = [
        f"{i},{i * 7},{i % 4},{i % 3},{i * 3},{10115 + i * 9},{5550000 + i * 7},{20240101 + i % 28}"
        for i in range(30)
    ]
    assert read("\n".join([header, *rows])).customers.features == ("spend_mobile", "recency")


@pytest.mark.parametrize(
    ("columns", "usual", "odd"),
    [
        ("type", "Bottle", "Draft"),
        ("type", "Cash", "Credit"),
        ("product", "Tea", "Total"),
        ("cover,coupon", "Basic,X1", "Total,"),
        ("quantity", "-1", "-2"),
    ],
)
def test_a_word_or_sign_out_of_its_context_takes_no_money_away(read, columns, usual, odd):
    rows = "".join(f"a,{i},2024-01-01,{i + 1},{usual if i else odd}\n" for i in range(12))
    assert read(f"{ORDERS},{columns}\n{rows}")["spending"] == {"a": 78}


@pytest.mark.parametrize(
    ("columns", "values"),
    [
        ("Converted Amount,Amount Refunded", "30,10"),
        ("total,base_total,base_total_refunded", "30,15,5"),
        ("base_total,total,refund", "30,60,20"),
        ("net_amount,gross_amount,refund", "20,30,10"),
    ],
)
def test_naming_the_amount_takes_refunds_off_exactly_once(read, columns, values):
    rows = f"customer,order,date,{columns}\na,1,2024-01-01,{values}\n"
    assert read(rows, amount=columns.split(",")[0])["spending"] == {"a": 20}
