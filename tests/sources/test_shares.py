"""Reading a source in shares gives what one machine gives. The workers here are threads."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from threading import Barrier, BrokenBarrierError

import pandas as pd
import pytest

from segmentry.flows.runners import Runner
from segmentry.flows.shares import read_in_shares
from segmentry.flows.steps import read_customers
from segmentry.settings.job import resolve_job
from segmentry.sources.readers import delimited
from segmentry.sources.shares.peers import IndivisibleError
from segmentry.sources.shares.share import Share
from segmentry.store.fingerprint import fingerprint


@dataclass
class Thread:
    index: int
    count: int
    barrier: Barrier
    sent: dict

    @contextmanager
    def joined(self):
        try:
            yield
        except BaseException:
            self.barrier.abort()
            raise

    def exchange(self, messages):
        try:
            self.sent[self.index] = messages
            self.barrier.wait(60)
            received = [self.sent[other][self.index] for other in range(self.count)]
            self.barrier.wait(60)
        except BrokenBarrierError:
            raise IndivisibleError from None
        return received


class Threads(Runner):
    def __init__(self, count):
        self.count = count

    def peers(self):
        common = self.count, Barrier(self.count), {}
        return nullcontext([Thread(index, *common) for index in range(self.count)])

    def start(self, calls):
        with ThreadPoolExecutor(len(calls)) as pool:
            return [pool.submit(call).result for call in calls]


def messy_lines():
    """With guests, statuses, refunds, orders that span two days, and a week that is there twice."""
    draw, rows = random.Random(1), []
    for order in range(600):
        customer, day = draw.choice([None, "0", *map(str, range(100, 160))]), 1 + order // 25
        status = draw.choice(["paid", "paid", "cancelled", "refunded"])
        country = draw.choice(["DE", "FR"])
        for _ in range(draw.randint(1, 3)):
            day += draw.random() < 0.05
            amount, category = draw.randint(-20, 900) / 10, draw.choice(["Toys", "Tea", None])
            rows.append((customer, order, f"2024-01-{day:02}", amount, status, country, category))
    names = ["customer", "order", "date", "amount", "status", "country", "category"]
    lines = pd.DataFrame(rows, columns=names).assign(currency="EUR", quantity="2")
    return pd.concat([lines, lines[lines.date.between("2024-01-03", "2024-01-09")]])


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Saves lines as row groups, or as CSV files that overlap, and gives their job."""
    monkeypatch.setattr(delimited, "STREAM_ABOVE_BYTES", 0)

    def save(lines, form="parquet", **options):
        if form == "parquet":
            lines.to_parquet(tmp_path / "all.parquet", index=False, row_group_size=len(lines) // 5)
        for i, start in enumerate(range(0, len(lines), 400) if form == "csv" else ()):
            lines[start : start + 450].to_csv(tmp_path / f"{i}.csv", index=False)
        return resolve_job(str(tmp_path / f"*.{form}"), None, None, options)

    return save


def assert_same_in_shares(job, workers=3):
    whole, shares = read_customers(job), read_in_shares(job, Threads(workers))
    assert replace(shares, sales=whole.sales) == whole
    assert shares.sales.days == whole.sales.days
    assert fingerprint(shares, job.settings) == fingerprint(whole, job.settings)
    return whole


@pytest.mark.parametrize(
    ("form", "options", "reason"),
    [
        ("parquet", {"measures": {"items": "sum(quantity)"}}, "order repeated"),
        (
            "csv",
            {"per": "country", "as_of": "2024-01-20", "keep": "status"},
            "also in another file",
        ),
    ],
)
def test_shares_combine_to_exactly_the_whole(saved, form, options, reason):
    found = assert_same_in_shares(saved(messy_lines(), form, **options))
    assert {reason, "cancelled", "no customer id"} <= set(found.excluded["reason"].to_pylist())


def test_a_worker_may_have_nothing_to_parse_and_no_customers(saved):
    assert len(assert_same_in_shares(saved(messy_lines()[:10]), workers=7).roster) < 7


def test_each_row_is_parsed_by_one_worker(saved, monkeypatch):
    parsed, deal = [], Share.deal

    def counting(share, engine, table):
        parsed.append(engine.db.table(table).shape[0])
        deal(share, engine, table)

    monkeypatch.setattr(Share, "deal", counting)
    lines = pd.DataFrame({"customer": range(1, 1001), "date": "2024-01-01", "amount": 5.0})
    assert read_in_shares(saved(lines), Threads(5))
    assert parsed == [200] * 5


@pytest.mark.parametrize(
    ("change", "because"),
    [
        (lambda lines: lines.assign(amount=lines.order + 1), "its order totals"),
        (lambda lines: lines.assign(date=["soon", *lines.date[1:]]), "unreadable"),
    ],
)
def test_what_takes_all_lines_at_once_is_left_to_one_machine(saved, caplog, change, because):
    lines = messy_lines().drop_duplicates()
    assert read_in_shares(saved(change(lines)), Threads(2)) is None
    assert because in caplog.text


def test_workers_that_see_different_files_do_not_add_them_up(saved, monkeypatch, caplog):
    divide = Share.divide

    def with_one_more_file(share, parts):
        divide(share, parts * (1 + share._peers.index))

    monkeypatch.setattr(Share, "divide", with_one_more_file)
    assert read_in_shares(saved(messy_lines()), Threads(2)) is None
    assert "unalike" in caplog.text
