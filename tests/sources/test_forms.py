"""However a file is written, it gives the same customers or a clear refusal."""

import csv
import gzip
import io
import random
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentry.errors import InputError
from segmentry.sources.parsing import dates, layout
from segmentry.sources.readers import delimited

HEADER = "customer,order,date,amount\n"
EPOCH = datetime(1970, 1, 1)
SPELLINGS = (
    "%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S +0530", "%d/%m/%Y", "%m/%d/%y %I:%M %p",
    "%d.%m.%y %H:%M", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%Y/%m/%d",
)  # fmt: skip
DATES = [
    *(lambda at, form=form: at.strftime(form) for form in (*SPELLINGS, "%Y%m%d")),
    lambda at: str((at - datetime(1899, 12, 30)).days),
    lambda at: str(int((at - EPOCH).total_seconds())),
    lambda at: str(int((at - EPOCH).total_seconds() * 1000)),
]  # fmt: skip
AMOUNTS = [
    lambda x: f"{x:.2f}",
    lambda x: f"{x:,.2f}",
    lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", "\xa0,")),
    lambda x: f"{'-' * (x < 0)}${abs(x):,.2f}",
    lambda x: f"({-x:.2f})" if x < 0 else f"{x:.2f}",
]


def orders():
    draw = random.Random(0)
    for order in range(60):
        customer, sign = f"Zoë{draw.randrange(15):03}", draw.choice([1, 1, 1, -1])
        at = datetime(2023, 1, 1) + timedelta(minutes=draw.randrange(500_000))
        for _ in range(draw.randint(1, 3)):
            yield customer, f"A{order}", at, sign * draw.randrange(1, 300_000) / 100


def in_some_form(draw):
    day, money = draw.choice(DATES), draw.choice(AMOUNTS)
    delimiter = draw.choice(",;\t| ")
    case = draw.choice([str, str.upper, lambda name: name.lower().replace(" ", "_")])
    header = [case(name) for name in ("Note", "Customer ID", "Order No", "Order Date", "Amount")]
    note = draw.choice(["ok", 'a "b",\nc;d']) if delimiter != " " else "all ok"
    rows = [[note, c, o, day(at), money(x)] for c, o, at, x in orders()]
    draw.shuffle(rows)
    if draw.random() < 0.5:
        rows.append(["Total", "", "", "", money(sum(order[3] for order in orders()))])
    if draw.random() < 0.5:
        rows.insert(draw.randrange(len(rows)), [""] * 5)
    columns = draw.sample(range(5), 5)
    table = [[row[i] for i in columns] for row in (header, *rows)]
    if delimiter == " ":
        pad, widths = (
            draw.choice([str.ljust, str.rjust]),
            [max(map(len, c)) for c in zip(*table, strict=True)],
        )
        text = "".join("  ".join(map(pad, row, widths)) + "\n" for row in table)
    else:
        gap, out = draw.randrange(8), io.StringIO()
        table = [[*row[:gap], "", *row[gap:]] for row in table] if gap < 6 else table
        csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(table)
        text = out.getvalue()
    text = draw.choice(["", "Sales report\nExported: 2024-01-05, by Kim\n\n"]) + text
    text = text.replace("\n", draw.choice(["\n", "\r\n", "\r"]))
    data = text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(data) if draw.random() < 0.2 else data


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_forms_gives_the_same_customers(read, write, seed, monkeypatch):
    clean = read(HEADER + "".join(f"{c},{o},{at},{x}\n" for c, o, at, x in orders()))
    draw = random.Random(seed)
    for _ in range(8):
        monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", draw.choice([0, 2**26]))
        found = read(write(in_some_form(draw)))
        assert found.customers.roster == clean.customers.roster
        assert found.customers.values == clean.customers.values
        assert found.total == clean.total


def test_damaged_files_raise_only_our_own_errors(read, write):
    draw, refusals = random.Random(0), []
    for _ in range(15):
        data = bytearray(in_some_form(draw)[: draw.choice([40, 300, 2000])])
        for _ in range(draw.randint(1, 6)):
            data[draw.randrange(len(data))] = draw.choice(b'",;\n\r\0\xff e-9{')
        try:
            read(write(bytes(data)))
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert not [message for message in refusals if "Binder" in message or "Parser" in message]


@given(st.lists(st.text('0123456789/-.,: TZ+apmJanMay²٣\n"é#$', max_size=24), max_size=6))
def test_any_text_above_a_header_leaves_it_the_header(cells):
    rows = [cells[:2], ["Customer", "Order", "Date", "Amount"], ["a", "1", "2024-01-01", *cells]]
    assert layout.find_layout("fuzz", rows).header == rows[1]


@given(st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1)), st.sampled_from(SPELLINGS))
def test_a_written_date_is_read_back(at, spelling):
    assert dates.parse(at.strftime(spelling), day_first=spelling[1] == "d").date() == at.date()


@pytest.mark.parametrize(
    ("rows", "option"),
    [
        ("a,1,01/02/2024,5\na,2,03/04/2024,6\n", "--date-format %d/%m/%Y or %m/%d/%Y"),
        ("a,1,13/02/2024,5\na,2,02/13/2024,6\n", "--date-format"),
        ("a,1,2024-01-01,1.234\na,2,2024-01-02,2.500\n", "--decimal"),
        ("a,1,2024-01-01,5\na,2,2024-01-02,lots\n", 'line 3: "amount" holds'),
        ("a,1,2024-01-01,5,50\na,2,2024-01-02,6,25\n", "quotes"),
        ('a,1,2024-01-01,5\na,"2,2024-01-02,6\nb,3,2024-01-02,6\n', "line 3 is never closed"),
        ("", "no rows"),
    ],
)
def test_doubt_is_refused_with_the_way_out(read, rows, option):
    with pytest.raises(InputError, match=option):
        read(HEADER + rows)


def test_options_settle_doubt(read):
    rows = HEADER + "a,1,01/02/24 10:00,1.234\na,2,03/04/24 10:00,2.500\n"
    found = read(rows, date_format="%m/%d/%Y", decimal=",")
    assert (found["spending"], str(found.customers.as_of)) == ({"a": 3734}, "2024-03-04")


@pytest.mark.parametrize("limit", [0, 2**26])
def test_the_last_values_count_as_much_as_the_first(read, monkeypatch, limit):
    monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", limit)
    rows = "".join(f"a,{i},01/02/2024,1\n" for i in range(3000))
    found = read(HEADER + ",0,01/02/2024,1\n" + rows + "é,x,25/02/2024,10.6\n")
    assert (found["spending"], found["recency"]) == ({"a": 3000, "é": 10.6}, {"a": 24, "é": 0})
    assert found.lines == {"no customer id": [2]}


@pytest.mark.parametrize("limit", [0, 2**26])
def test_bad_rows_are_left_out_by_line_without_showing_a_customer(read, monkeypatch, limit):
    monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", limit)
    good = "".join(f"k{i}@x.com,{i},2024-01-01,2\n" for i in range(500))
    bad = (
        'b@x.com,"two\nlines",2024-01-01,1\n\nb@x.com,x,2024-01-01,1,200.50\nb@x.com,2024-01-01,3\n'
    )
    found = read(HEADER + good + bad + "b@x.com,y,2024-01-01,b@x.com\nb@x.com,z,2024-02-30,4\n")
    assert found["spending"]["b@x.com"] == 1
    assert found.lines == {
        "values in the wrong columns": [505, 506],
        "unreadable amount": [507],
        "unreadable date": [508],
    }
    assert "@" not in str(found.customers.excluded_examples.to_pylist())


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (b"a," * 3000 + b"\n" + b"1," * 3000, "columns"),
        (HEADER.encode() + b"x" * 2**22 + b"\n", "line of over"),
        (gzip.compress(b"0" * 2**22), "line of over"),
    ],
    ids=["wide", "long", "packed"],
)
def test_input_past_a_limit_is_refused(read, write, content, limit):
    with pytest.raises(InputError, match=limit):
        read(write(content))
