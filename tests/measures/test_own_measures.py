"""A measure that the user declares is checked, stored, and used by every later command."""

from pathlib import Path

import four_tables
import pandas as pd
import pytest
import shops

from segmentry import InputError, score, segment
from segmentry.settings.run import Settings
from segmentry.sources.reading import open_source

BULK = "bulk=avg(if(quantity > 1, 1, 0))"


@pytest.fixture(scope="module")
def lines():
    tables = four_tables.tables(shops.orders("retail", customers=300))
    return tables["orders"].merge(tables["order_lines"]).merge(tables["products"])


def values_of(source, **options):
    with open_source([source], Settings.parse(options)) as opened:
        return opened.customers().values.to_pandas()


def test_a_misspelt_share_is_refused_and_not_taken_for_zero(lines):
    with pytest.raises(InputError, match="Did you mean category_share_kitchen"):
        segment(lines, features="spending,category_share_kitchn")


def test_a_measure_is_inherited_and_reaches_rules_sql_scores_and_backfill(lines, cli, ask):
    lines.to_csv("orders.csv", index=False)
    own = ["--measure", BULK, "--measure", "items=sum(quantity)", "--features", "spending,bulk"]
    cli("run", "orders.csv", *own, "--k", 3, "--k-max", 3, "--horizon", 0, "--as-of", "2025-11-30")
    cli("run", "orders.csv")
    stored = ask("select customer_id, segment_id, bulk, items from current_customers order by 1")
    by_customer = lines.groupby("customer_id").quantity
    assert [row[3] for row in stored] == by_customer.sum().tolist()
    scores = score("orders.csv", out="segments", measures={"bulk": "count(*)"})
    assert [*scores[["customer_id", "segment_id", "bulk", "items"]].itertuples(False)] == stored
    ready = scores.query("segment_id > 0")
    again = score(ready[["customer_id", "spending", "bulk"]], out="segments")
    assert again.segment_id.tolist() == ready.segment_id.tolist()
    differing = (
        "select count(*) from current_customers where segment_of(spending, bulk) <> segment_id"
    )
    assert ask(differing) == [(0,)]
    assert any("bulk is" in rule.lower() for (rule,) in ask("select rule from current_segments"))
    comment = """select comment from duckdb_columns()
        where table_name = 'current_customers' and column_name = 'items'"""
    assert ask(comment) == [("sum(quantity), over the customer's order lines.",)]

    cli("backfill", "orders.csv", "--every", "year")
    medians = ask("select distinct median from measures where measure = 'items'")
    assert len(medians) > 1
    reason = "select refit_reason from runs where is_current"
    cli("run", "orders.csv", "--measure", BULK, "--measure", "items=count(*)")
    assert ask(reason) == [(None,)]
    cli("run", "orders.csv", "--measure", "bulk=avg(quantity)")
    assert ask(reason) == [("--measure changed.",)]
    cli("run", "orders.csv", "--reset", "measure,features", "--force")
    assert ask(comment) == []


def test_a_config_file_declares_measures_and_init_writes_them(lines, cli):
    lines.to_csv("orders.csv", index=False)
    cli("init", "orders.csv", "--measure", BULK)
    Path("own.toml").write_text('source = "orders.csv"\n[measures]\nbulk = "max(quantity)"\n')
    for config, most in (("segmentry.toml", 1), ("own.toml", lines.quantity.max())):
        assert segment(config=config, k=2, horizon=0).customers.bulk.max() == most


def test_a_feature_adds_to_names_and_descriptions(lines):
    segments = segment(lines, features="spending,recency,discount_share", k=6, horizon=0).segments
    assert segments["name"].str.endswith(", on discount").any()
    assert segments.description.str.contains(r"Spent on discount: \d+%, against").any()


def test_segments_are_described_by_every_measure_and_by_the_main_categories(lines):
    result = segment(lines, k=3, horizon=0)
    medians = result.table("distributions").set_index(["measure", "segment_id"])["median"]
    assert {"margin", "discount_share", "distinct_products"} <= set(medians.index.levels[0])
    spent = lines.pivot_table("line_total", "customer_id", "category", "sum", fill_value=0)
    ids = result.customers.set_index(result.customers.customer_id.astype(int)).segment_id
    shares = (spent.Toys / spent.sum(axis=1)).groupby(ids).median()
    assert medians["category_share_toys"].loc[1:].tolist() == pytest.approx(shares.loc[1:].tolist())
    assert "distinct_products" not in result.customers
    assert "Share spent on toys" in result.to_html()


def test_a_sum_of_no_lines_is_zero_and_other_gaps_are_missing(lines):
    toys = "filter (category = 'Toys')"
    own = [f"toys=sum(amount) {toys}", f"most=max(amount) {toys}", "never=sum(amount) / 0"]
    found = values_of(lines, measure=own)
    assert found.most.isna().any()
    assert (found.toys[found.most.isna()] == 0).all()
    assert found.never.isna().all()


def test_arithmetic_on_large_amounts_does_not_overflow(lines):
    large = lines.assign(line_total=lines.line_total * 1e4, unit_cost=lines.unit_cost * 1e4)
    found = values_of(large, measure="squares=sum(amount * amount)")
    squares = (large.line_total**2).groupby(large.customer_id).sum()
    assert found.squares.tolist() == pytest.approx(squares.tolist())
    assert found.margin.tolist() == pytest.approx(values_of(lines).margin.tolist(), nan_ok=True)


def test_the_return_rate_counts_refund_columns_statuses_and_exchanges():
    rows = [
        ("a", 1, 100, 25, "paid"),
        ("b", 2, 60, 0, "paid"),
        ("b", 3, 40, 40, "refunded"),
        ("c", 4, 50, 0, "paid"),
        ("c", 4, -10, 0, "paid"),
        ("d", 5, 30, 0, "paid"),
        ("d", 6, 90, 0, "cancelled"),
    ]
    orders = pd.DataFrame(rows, columns=["customer_id", "order_id", "amount", "refunded", "status"])
    assert values_of(orders).return_rate.tolist() == [0.25, 0.4, 0.2, 0]


def test_a_large_shop_counts_products_for_a_sample_unless_it_clusters_on_them(lines, monkeypatch):
    exact = values_of(lines).distinct_products
    monkeypatch.setattr("segmentry.sources.orders.measuring.SAMPLE", 70)
    sampled = values_of(lines).distinct_products.dropna()
    assert 40 < len(sampled) < 120
    assert sampled.equals(exact[sampled.index])
    assert values_of(lines, features="distinct_products").distinct_products.equals(exact)


def test_the_users_measure_or_column_takes_the_place_of_a_built_in_one(lines):
    assert (values_of(lines, measure="margin=max(1)").margin == 1).all()
    assert (values_of(lines.assign(margin="thin"), keep="margin").margin == "thin").all()


@pytest.mark.parametrize(
    ("measure", "reason"),
    [
        ("sum(amount)", "name=AGGREGATE"),
        ("big orders=sum(amount)", "letters, digits and underscores"),
        ("Spending=sum(amount)", "own columns"),
        (["a=count(*)", "A=count(*)"], "declared twice"),
        ("a=sum(amount", "not one SQL expression"),
        ("a=sum(amount), count(*)", "not one SQL expression"),
        ("a=sum(amount); drop view orders", "not one SQL expression"),
        ("a=sum(amount) from orders", "not one SQL expression"),
        ("a=amount", "must aggregate"),
        ("a=sum(amount) + quantity", "cannot be computed"),
        ("a=sum(category)", "cannot be computed"),
        ("a=sum(category::integer)", "cannot be computed"),
        ("a=max(category)", "must give a number"),
        ("a=max(date) - min(date)", "date_diff"),
        ("a=sum(qty)", 'names "qty".* quantity'),
        ("a=summ(amount)", "no function"),
        ("a=sum(amount) over ()", "window function"),
        ("a=sum(amount) / (select count(*) from orders)", "subquery"),
        ("a=count(*) filter (category in (from 'orders.csv'))", "subquery"),
        ("a=max(length(current_setting('temp_directory')))", "own order lines"),
        ("a=max(length(pg_get_viewdef(1)))", "own order lines"),
        ("a=sum(random())", "own order lines"),
        ("a=min(current_date - date::date)", "Use as_of"),
        ("a=count(*) filter (date < now())", "Use as_of"),
    ],
)
def test_a_bad_measure_is_refused_with_its_reason(lines, measure, reason):
    with pytest.raises(InputError, match=reason):
        values_of(lines[:60], measure=measure)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"features": "category", "rows": "orders"}, "category_share_kitchen"),
        ({"features": "margin"}, "needs a profit or cost column"),
        ({"measure": "category=count(*)", "keep": "category"}, "a measure of the orders has"),
        ({"measure": "a=count(*)", "rows": "customers"}, "needs order lines"),
    ],
)
def test_a_measure_that_the_source_cannot_give_is_refused(lines, options, reason):
    with pytest.raises(InputError, match=reason):
        values_of(lines[:200].drop(columns="unit_cost"), **options)


@pytest.mark.parametrize(
    ("column", "is_of_line"),
    [
        ("Cost", False),
        ("Cost", True),
        ("Cost per item", False),
        ("COGS", True),
        ("total_cost", True),
    ],
)
def test_a_cost_is_told_to_be_of_a_unit_or_of_the_line(lines, column, is_of_line):
    cost = (lines.unit_cost * lines.quantity.abs()).round(2) if is_of_line else lines.unit_cost
    other = lines.drop(columns="unit_cost").assign(**{"shipping_cost": 4.5, column: cost})
    pd.testing.assert_series_equal(values_of(other).margin, values_of(lines).margin)


@pytest.mark.parametrize(
    ("column", "with_one", "without"),
    [("Discount %", "20%", "0%"), ("Discount Code", "SPRING", ""), ("Rabatt", "1,50", "0,00")],
)
def test_a_discount_may_be_a_rate_a_code_or_an_amount(lines, column, with_one, without):
    spelled = (lines.discount > 0).map({True: with_one, False: without})
    other = lines.drop(columns="discount").assign(**{column: spelled})
    pd.testing.assert_series_equal(values_of(other).discount_share, values_of(lines).discount_share)
