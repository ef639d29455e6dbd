"""Tables with one row a customer."""

import random

import pytest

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


@pytest.mark.parametrize("first", ["CustomerID", "store code"])
def test_shares_combine_to_exactly_the_whole(read, write, first):
    path = write(table().replace("CustomerID", first))
    options = {"per": "city", "where": "plan < 3", "keep": "phone"}
    assert read(path, shares=2, **options).everything() == read(path, **options).everything()


def test_years_and_coordinates_are_not_features_but_a_fee_is(read):
    rows = "".join(
        f"\n{i},52.{i},13.{i},{1950 + i},{2000 + i % 20},{i % 15},{(25, 39, 55)[i % 3]}"
        for i in range(40)
    )
    found = read(f"id,lat,lng,Year_Birth,member_since,tenure_years,Monthly Fee{rows}")
    assert found.customers.features == ("tenure_years", "Monthly Fee")
