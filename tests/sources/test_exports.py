"""Real data sets and shop exports, with no options."""

import csv

import pytest

from segmentry.errors import InputError


@pytest.mark.parametrize(
    ("name", "rows", "customers", "total"),
    [
        ("online_retail.parquet", 541_909, 4372, 9_747_747.934),
        ("online_retail_latin1.csv.gz", 541_909, 4372, 9_747_747.934),
        ("online_retail_II_2009_2010.parquet", 525_461, 4383, 9_539_484.634),
        ("online_retail_france.csv", 8557, 87, 197_403.90),
        ("online_retail_germany.csv", 9495, 95, 221_698.21),
        ("superstore.xlsx", 9994, 793, 2_297_200.8603),
        ("superstore.xls", 9994, 793, 2_297_200.8603),
        ("superstore.csv", 9994, 793, 2_297_200.8603),
        ("superstore_semicolon.csv", 9994, 793, 2_297_200.8603),
        ("superstore_shifted_rows.csv", 9994, 793, 2_295_273.9243),
        ("superstore_mm-dd-yy.csv", 10_194, 804, 2_326_534.3543),
        ("superstore_eu_pounds.csv", 10_000, 795, 2_938_139),
        ("Retail_Data_Transactions.csv", 125_000, 6889, 8_123_989),
        ("chinook.sqlite", 412, 59, 2328.60),
    ],
)
def test_public_orders_match_their_check_totals(read, shared, name, rows, customers, total):
    table = "invoice" if name == "chinook.sqlite" else None
    found = read(shared / "transactions" / name, table=table, as_of="2027-01-01")
    assert (found.rows, len(found.ids), found.total) == (rows, customers, total)


@pytest.mark.parametrize(
    ("name", "rows", "features", "column", "total"),
    [
        ("Mall_Customers.csv", 200, 3, "Annual Income (k$)", 12_112),
        ("wholesale.csv", 440, 6, "Fresh", 5_280_131),
        ("CC_GENERAL.csv", 8950, 17, "PURCHASES", 8_978_683.26),
        ("marketing_campaign.csv", 2240, 13, "Income", 115_779_909),
    ],
)
def test_public_customers_match_their_check_totals(
    read, shared, name, rows, features, column, total
):
    found = read(shared / "customers" / name)
    assert (len(found.ids), len(found.customers.features)) == (rows, features)
    assert sum(filter(None, found[column].values())) == pytest.approx(total)
    assert "spending" not in found.customers.meanings


@pytest.fixture
def export(shared, tmp_path, read):
    """Reads rows under a platform's full header, and again with the columns that it reports."""

    def found(platform, names, rows):
        header = (shared / "export_headers" / f"{platform}.csv").read_text().strip().split(",")
        with (path := tmp_path / "export.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, header)
            writer.writeheader()
            writer.writerows(dict(zip(names.split(","), r.split(","), strict=True)) for r in rows)
        result = read(path)
        assert read(path, **result.customers.columns).everything() == result.everything()
        return result

    return found


def test_shopify_totals_and_statuses_stand_on_the_first_line(export):
    at = "2024-03-01 23:30:00 -0500"
    found = export(
        "shopify_orders",
        "Name,Email,Financial Status,Total,Refunded Amount,Cancelled at,Created at,Lineitem price",
        [
            f"#1,a@x.com,paid,50.00,0.00,,{at},20",
            f"#1,a@x.com,,,,,{at},30",
            f"#2,a@x.com,partially_refunded,40.00,10.00,,{at},40",
            f"#3,b@x.com,refunded,70.00,70.00,,{at},70",
            f"#4,b@x.com,refunded,9.00,9.00,{at},{at},9",
            f"#5,c@x.com,pending,5.00,0.00,,{at},5",
            f"#6,c@x.com,voided,6.00,0.00,,{at},6",
        ],
    )
    assert found["spending"] == {"a@x.com": 80, "b@x.com": 0, "c@x.com": 0}
    assert found["frequency"] == {"a@x.com": 2, "b@x.com": 0, "c@x.com": 0}
    assert (found.total, str(found.customers.as_of)) == (180, "2024-03-01")
    assert {"market": None, "status": "pending", "treatment": "left out: unpaid", "rows": 1} in (
        found.customers.statuses.to_pylist()
    )


def test_stripe_failures_do_not_count_and_refunds_count_once(export):
    found = export(
        "stripe_payments",
        "id,Created (UTC),Amount,Amount Refunded,Converted Amount,Currency,Status,"
        "Customer ID,Captured",
        [
            "ch_a,2024-03-01 10:00,20.00,0.00,20.00,usd,Paid,cus_A,true",
            "ch_b,2024-03-01 10:00,20.00,5.00,20.00,usd,Paid,cus_A,true",
            "ch_c,2024-03-02 10:00,99.00,0.00,99.00,usd,Failed,cus_A,false",
            "ch_d,2024-03-03 10:00,30.00,30.00,30.00,usd,Refunded,cus_A,true",
        ],
    )
    assert (found["spending"], found["frequency"]) == ({"cus_A": 35}, {"cus_A": 2})
    assert found.excluded == {"failed": (1, 99), "refunded": (0, 35)}


def test_woocommerce_guests_are_not_one_customer(export):
    found = export(
        "woocommerce_orders",
        "order_id,order_number,order_date,status,order_total,customer_id,billing_email,refund_items",
        [
            "1,1,2024-03-01 10:00:00,completed,20.00,7,a@x.com,amount:5|reason:;amount:1|reason:",
            "2,2,2024-03-02 10:00:00,wc-processing,30.00,0,g@x.com,",
            "3,3,2024-03-03 10:00:00,refunded,40.00,0,h@x.com,",
            "4,4,2024-03-04 10:00:00,on-hold,50.00,7,a@x.com,",
        ],
    )
    assert found["spending"] == {"7": 14, "g@x.com": 30, "h@x.com": 0}


def test_a_refund_of_an_order_that_does_not_count_is_not_subtracted(read):
    found = read("""
        customer,order,date,amount,status
        same,1,2024-01-01,80,cancelled
        same,1,2024-01-03,-80,refunded
        own,2,2024-01-01,80,cancelled
        own,R2,2024-01-03,-80,refunded
        marked,3,2024-01-01,80,refunded
        marked,R3,2024-01-03,-80,refunded
        part,4,2024-01-01,80,refunded
        part,4,2024-01-03,-30,refunded
    """)
    assert found["spending"] == {"same": 0, "own": 0, "marked": 0, "part": 50}


def test_a_refund_row_with_a_positive_amount_is_subtracted(read):
    found = read("member,date,value,type\na,2024-01-01,80,Sale\na,2024-01-02,30,Refund\n")
    assert found["spending"] == {"a": 50}


def test_what_stands_on_an_orders_first_line_holds_for_the_rest(read):
    found = read("""
        invoice,client,date,status,line total
        1,a,2024-01-01,paid,5
        1,,,,6
        2,a,2024-01-02,void,7
        2,,,,8
    """)
    assert (found["spending"], found.excluded) == ({"a": 11}, {"cancelled": (2, 15)})


def test_look_alike_columns_are_passed_over_and_ties_are_refused(read):
    found = read("""
        STOREID,Ship Date,Discount,Sales Forecast,household_key,BASKETID,PurchaseDate,SALES_VALUE
        1,2024-02-01,1,2,h1,b1,2024-01-01,30
    """)
    assert list(found.customers.columns.values()) == [
        "household_key", "BASKETID", "PurchaseDate", "SALES_VALUE"
    ]  # fmt: skip
    with pytest.raises(InputError, match=r'--customer could be "client_id" or "customer_id"'):
        read("customer_id,client_id,date,amount\n1,2,2024-01-01,3\n")
    with pytest.raises(InputError, match="--customer"):
        read("store_id,date,amount\n1,2024-01-01,3\n1,2024-01-02,4\n")
