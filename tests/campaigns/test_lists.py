"""Each platform gets the spelling that it asks for, and nobody who opted out."""

from hashlib import sha256

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from segmentry import InputError
from segmentry.campaigns.lists import list_columns, within_reach

CUSTOMERS = pa.table(
    {
        "customer_id": ["007", "12", "C3", "C4", "C5"],
        "segment_name": ["Loyal"] * 5,
        "E-Mail": [
            " Kim.Lee+shop@Gmail.com ",
            "bo.ek@example.org",
            None,
            "n/a",
            "BO.EK@example.org",
        ],
        "Billing Phone": ["020 7946 0018", "(415) 555-0132", "0049 30 901820", "555-0132", None],
        "First Name": ["Kim", "Mary-Ann", "Zoë", None, None],
        "Surname": ["Lee", "O'Ek", "Roth", None, None],
        "country": ["United Kingdom", "USA", None, "US", None],
        "postcode": ["WC2H 8LG", "94016-1234", None, None, None],
    }
)


def hashed(*texts):
    return [text and sha256(text.encode()).hexdigest() for text in texts]


def reached(layout=None, suppress=(), customers=CUSTOMERS):
    return within_reach(customers, customers["customer_id"], layout, suppress)


def listed(layout):
    return list_columns(reached(layout).customers, layout).to_pydict()


def test_meta_gets_everything_normalised_and_hashed():
    assert listed("meta") == {
        "email": hashed("kim.lee+shop@gmail.com", "bo.ek@example.org", None),
        "phone": hashed("442079460018", "14155550132", "4930901820"),
        "fn": hashed("kim", "maryann", "zoë"),
        "ln": hashed("lee", "oek", "roth"),
        "zip": hashed("wc2h8lg", "94016", None),
        "country": hashed("gb", "us", None),
    }


def test_google_gets_gmail_mailboxes_and_a_whole_postal_address_or_none():
    assert listed("google") == {
        "Email": hashed("kimlee@gmail.com", "bo.ek@example.org", None),
        "Phone": hashed("+442079460018", "+14155550132", "+4930901820"),
        "First Name": hashed("kim", "mary-ann", "zoë"),
        "Last Name": hashed("lee", "o'ek", "roth"),
        "Country": ["GB", "US", None],
        "Zip": ["WC2H 8LG", "94016-1234", None],
    }
    assert list_columns(CUSTOMERS.drop_columns("postcode"), "google").column_names == [
        "Email",
        "Phone",
    ]


def test_mail_platforms_get_each_reachable_address_once_and_first():
    klaviyo, mailchimp = listed("klaviyo"), listed("mailchimp")
    assert list(klaviyo)[:2] == ["Email", "Phone Number"]
    assert klaviyo["Phone Number"] == ["+442079460018", "+14155550132", "+4930901820"]
    assert next(iter(mailchimp.items())) == (
        "Email Address",
        ["kim.lee+shop@gmail.com", "bo.ek@example.org"],
    )
    assert reached("mailchimp").left_out == {"no address": 2, "the same address as another": 1}


def test_a_layout_without_addresses_is_refused():
    with pytest.raises(InputError, match="--keep"):
        reached("meta", customers=CUSTOMERS.select(["customer_id", "segment_name"]))


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("C3\nC4\n\n12", {"C3", "C4", "12"}),
        ("7.0\n", {"007"}),
        ("c3, C4", {"C3", "C4"}),
        ("Opted out in May\n\nrow;Customer ID\n12;C4\n", {"C4"}),
        ("BO.EK@example.org \n", {"12", "C5"}),
        ('Email Address,Rating\n"Kim <kim.lee+shop@gmail.com>",12\n', {"007"}),
        ("phone\n+1 415 555 0132\n02079460018\n", {"12", "007"}),
        ("email\nsomebody.else@example.org\n", set()),
        ("email\n", set()),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_opt_outs_are_found_however_the_file_is_typed(tmp_path, text, gone, encoding):
    (path := tmp_path / "out.csv").write_text(text, encoding=encoding)
    left = reached(suppress=[path]).customers["customer_id"].to_pylist()
    assert set(CUSTOMERS["customer_id"].to_pylist()) - set(left) == gone


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_opt_outs_come_in_workbooks_and_parquet(tmp_path, suffix):
    frame, path = pd.DataFrame({"id": [12, 7], "why": ["a", "b"]}), tmp_path / f"out.{suffix}"
    (frame.to_excel if suffix == "xlsx" else frame.to_parquet)(path, index=False)
    assert reached(suppress=[path]).left_out == {"opted out": 2}


def test_opt_outs_are_found_beside_a_stray_cell_in_a_sheets_far_corner(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet["A1"], sheet["A2"], sheet["XFD1048576"] = "id", "C3", "check this"
    book.save(path := tmp_path / "out.xlsx")
    assert reached(suppress=[path]).left_out == {"opted out": 1}


@pytest.mark.parametrize("text", ["", "kim.lee@example.org\n", "name\nKim Lee\nBo Ek\n"])
def test_opt_outs_that_cannot_be_matched_are_refused(tmp_path, text):
    (path := tmp_path / "out.csv").write_text(text)
    with pytest.raises(InputError, match=r"names none of the customers|is empty"):
        reached(suppress=[path], customers=CUSTOMERS.select(["customer_id"]))
