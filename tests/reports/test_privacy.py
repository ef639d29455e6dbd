"""A report gets mailed, so it gives away no more than it must."""

import re

import pandas as pd
import pytest

from segmentry import segment
from segmentry.reports.page import render_report
from segmentry.reports.privacy import file_name, is_anonymous, masked

IDS = [f"zq{i:03}x" for i in range(90)]
TELLTALE = ("--where", "customer_id <> 'zq007x'", "--describe-by", "login", "--k", 3)


def test_an_anonymous_report_has_no_id_by_any_route(table):
    named = table(["visits", "income"], 90, *TELLTALE, customer_id=IDS, login=IDS)
    assert "zq007x" in named.report.read_text()
    with named.connect() as connection:
        page = render_report(connection, 1, anonymous=True)
    assert "zq0" not in page
    assert is_anonymous(page)
    assert not is_anonymous(named.report.read_text())


def test_an_anonymous_report_has_no_remark_from_a_status_column(demo_orders):
    orders = pd.read_parquet(demo_orders).head(1500).assign(status="paid")
    remarks = ['ask "Zq Smith" first', "cancelled by Zq Smith", "Zq Smith rang " * 9, "zq-owes"]
    for i, remark in enumerate(remarks):
        orders.loc[i::50, "status"] = remark
    options = {"k": 2, "k_max": 2, "status": "status", "count_statuses": ["zq-owes"]}
    assert "Zq Smith" in segment(orders, **options).to_html()
    page = segment(orders, anonymous=True, **options).to_html()
    assert not re.search("Zq Smith|zq-owes", page, re.IGNORECASE)


def test_a_run_that_was_made_anonymous_stays_so(table):
    made = table(["visits", "income"], 90, *TELLTALE, "--anonymous", customer_id=IDS, login=IDS)
    made.do("report")
    pages = list(made.path.rglob("*.html"))
    assert len(pages) == 3
    assert not any("zq0" in page.read_text() for page in pages)


def test_a_joined_file_is_shown_without_its_folder(groups, tmp_path):
    source, tiers = groups({"a": (30, 60, 10), "b": (30, 20, 30)}), tmp_path / "tiers.csv"
    pd.read_parquet(source)[["customer_id"]].assign(tier="gold").to_csv(tiers, index=False)
    page = segment(source, join=str(tiers), k_max=2).to_html()
    assert "</b> tiers.csv" in page
    assert tmp_path.name not in page


def test_email_addresses_are_masked_by_default(table):
    emails = [f"{id_}@example.com" for id_ in IDS]
    options = ("--where", f"customer_id <> '{emails[7]}'", "--describe-by", "manager", "--k", 3)
    made = table(["visits", "income"], 90, *options, customer_id=emails, manager=emails[:3] * 30)
    page = made.report.read_text()
    assert "z•••@example.com" in page
    assert "q0" not in page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Kim.O'Neil+shop@mail.example.org", "K•••@mail.example.org"),
        (
            "id in ('ab@example.com','cd@example.com')",
            "id in ('a•••@example.com','c•••@example.com')",
        ),
        ("2 @ 4.50", "2 @ 4.50"),
    ],
)
def test_masking_leaves_the_first_letter_and_the_domain(text, shown):
    assert masked(text) == shown


def test_the_folder_of_the_source_is_not_shown(shop, demo_orders):
    for page in shop.path.rglob("*.html"):
        assert f"{demo_orders.parent.name}/" not in page.read_text()
    assert demo_orders.name in shop.report.read_text()


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("/home/kim/Sales and Marketing, 2024/orders.csv", "orders.csv"),
        ("C:\\Users\\kim\\orders.xlsx", "orders.xlsx"),
        ("a/one.csv, a/two.csv.gz and 3 more", "one.csv, two.csv.gz and 3 more"),
        ("postgresql://kim@db.example.com/shop?sslrootcert=/home/kim/root.crt", "shop"),
        ("standard input", "standard input"),
    ],
)
def test_a_source_is_shown_by_its_name_alone(source, shown):
    assert file_name(source) == shown
