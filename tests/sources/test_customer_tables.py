"""Tables with one row a customer."""

import random

import pytest

import segmentry
from segmentry.errors import InputError


@pytest.mark.parametrize("names", ["spending,frequency", "x,y"])
def test_four_points_are_four_customers(read, names):
    found = read(f"{names}\n1,1\n2,1\n5,5\n6,6\n")
    assert (found.ids, found.customers.features) == (list("1234"), tuple(names.split(",")))


def test_one_customer_can_be_scored(read):
    found = read("customer_id,spending,frequency,recency\n7,120.5,1,0\n")
    assert found.customers.values.to_pylist() == [{"spending": 120.5, "frequency": 1, "recency": 0}]


def table():
    draw = random.Random(0)
    return (
        "CustomerID,total_spend,Frequency,zip,phone,vip,plan,fee,city,Spending Score\n"
        + "".join(
            f"{i + 1:04},{i * 7.5},{draw.randint(1, 4)},{draw.randint(10000, 99999)},"
            f"{draw.randint(5550000000, 5559999999)},{i % 2},{i % 3 + 1},19.99,{'AB'[i % 2]},"
            f"{'n/a' if i == 5 else draw.randint(1, 99)}\n"
            for i in range(100)
        )
    )


def test_only_measurements_are_features_unless_named(read):
    found = read(table())
    assert found.customers.features == ("total_spend", "Frequency", "Spending Score")
    assert found.customers.meanings == {"spending": "total_spend", "frequency": "Frequency"}
    assert found["reason"]["0001"] == "net spending not above zero"
    assert (found["Spending Score"]["0006"], found["reason"]["0006"]) == (None, None)
    named = read(table(), features="FEE,plan")
    assert named.customers.features == ("fee", "plan")
    assert named["reason"]["0001"] is None
    with pytest.raises(InputError, match="holds text"):
        read(table(), features="city")


def test_a_customer_twice_is_kept_once_or_refused(read):
    last = table().splitlines(keepends=True)[-1]
    assert read(table() + last).excluded == {"customer repeated": (1, 742.5)}
    with pytest.raises(InputError, match="repeats"):
        read(table() + last.replace("742.5", "1"))


def test_years_and_coordinates_are_not_features_but_a_fee_is(read):
    rows = "".join(
        f"\n{i},52.{i},13.{i},{1950 + i},{2000 + i % 20},{i % 15},{(25, 39, 55)[i % 3]}"
        for i in range(40)
    )
    found = read(f"id,lat,lng,Year_Birth,member_since,tenure_years,Monthly Fee{rows}")
    assert found.customers.features == ("tenure_years", "Monthly Fee")


def dated_table(first="first_order_date", last="last_order_date"):
    return (
        f"customer_id,{first},{last},total_spent,signed_up\n"
        "a,2023-12-01,2024-03-01,50,2020-01-01\nb,2024-02-20,2024-02-20,70,2021-01-01\n"
        "c,,,0,2024-02-01\n"
    )


@pytest.mark.parametrize(
    "names",
    [
        ("first_order_date", "last_order_date"),
        ("FirstPurchase", "Recent Purchase"),
        ("min_order_date", "max_order_date"),
        ("First Visit", "recency"),
        ("Erster Kauf", "Letzte Bestellung"),
        ("首次购买日期", "最近购买日期"),
    ],
)
def test_first_and_last_purchases_are_tenure_and_recency(read, names):
    found = read(dated_table(*names))
    assert found["recency"] == {"a": 0, "b": 10, "c": None}
    assert found["tenure"] == {"a": 91, "b": 10, "c": None}
    assert found.customers.features == ("total_spent", "recency", "tenure")
    assert '"signed_up" (dates)' in found.notes


def test_any_date_can_be_named_and_counts_to_the_as_of_date(read):
    found = read(dated_table(), features="recency,signed_up", as_of="2024-03-11")
    assert (found["recency"]["a"], found["signed_up"]["c"]) == (10, 39)


def test_a_last_login_is_not_recency_but_is_mentioned(read):
    found = read(dated_table("created", "last_login_date"), rows="customers")
    assert found.customers.features == ("total_spent",)
    assert "last_login_date" in found.notes


@pytest.mark.parametrize("header", ["frequency,recency,T,monetary_value", "x,t.x,T.cal,m.x"])
def test_a_lifetime_value_summary_is_read_by_its_convention(read, header):
    found = read(f"customer_id,{header}\nonce,0,0,300,0\nloyal,9,395,400,25.5\nleft,2,30,350,9\n")
    meanings = found.customers.meanings
    assert found[meanings["recency"]] == {"once": 300, "loyal": 5, "left": 320}
    assert found[meanings["frequency"]] == {"once": 1, "loyal": 10, "left": 3}
    assert found[meanings["order_value"]]["once"] is None
    assert found.customers.features == tuple(header.split(",")[:3])
    assert (set(found["reason"].values()), "spending" in meanings) == ({None}, False)


def test_a_column_called_t_does_not_make_a_summary(read):
    found = read("customer_id,frequency,recency,T\na,1,50,12.5\nb,2,9,30\nc,5,70,8\n")
    assert found["recency"] == {"a": 50, "b": 9, "c": 70}


def test_a_few_customers_are_scored_as_of_the_stored_day(tmp_path, write):
    rows = [f"c{i},2024-{i % 12 + 1:02}-01,{i * 7 + 1}\n" for i in range(36)]
    header = "customer_id,last_purchase,total_spent\n"
    segmentry.segment(write(header + "".join(rows)), k=2, out=tmp_path / "out")
    assert segmentry.score(write(header + rows[10]), out=tmp_path / "out").recency.tolist() == [30]
