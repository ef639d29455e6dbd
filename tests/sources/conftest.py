"""Short ways to write a source and read it."""

import csv
import itertools
import re
import textwrap
from dataclasses import fields
from pathlib import Path

import pytest

from segmentry.settings.source import SourceSettings
from segmentry.sources.reading import open_source


def plain_amounts(source, name):
    """A column of a comma-separated file, or None unless every row has a plain number in it."""
    if not isinstance(source, Path) or source.suffix != ".csv" or not source.is_file():
        return None
    try:
        with source.open(encoding="utf-8", newline="") as file:
            header, *rows = filter(None, csv.reader(file))
        if rows and all(len(row) == len(header) for row in rows):
            cells = [row[header.index(name)] for row in rows]
            if all(re.fullmatch(r"-?\d+(\.\d\d?)?", cell) for cell in cells):
                return list(map(float, cells))
    except (ValueError, csv.Error):
        pass
    return None


class Read:
    """A source's customers, with views that are short to assert on."""

    def __init__(self, customers):
        self.customers = customers
        self.ids = customers.roster["customer_id"].to_pylist()
        self.notes = " ".join(customers.notes)
        self.total = sum(row["amount"] or 0 for row in customers.totals.to_pylist())
        self.rows = sum(customers.totals["rows"].to_pylist())
        left_out = customers.excluded.to_pylist()
        self.excluded = {row["reason"]: (row["rows"], row["amount"]) for row in left_out}
        self.lines = {}
        for row in customers.excluded_examples.to_pylist():
            self.lines.setdefault(row["reason"], []).append(row["line"])
        spent = sum(filter(None, customers.roster["spending"].to_pylist()))
        assert spent + sum(row["amount"] or 0 for row in left_out) == pytest.approx(self.total)

    def reconcile(self, sources):
        """Hold the accounts to a sum that the reader had no part in, if the files are plain."""
        amounts = [
            plain_amounts(source, self.customers.columns.get("amount")) for source in sources
        ]
        treatments = self.customers.statuses["treatment"].to_pylist()
        changes_amounts = re.search("divided|below zero|taken off|export from|oined", self.notes)
        if None in amounts or changes_amounts or "header or totals row" in self.excluded:
            return
        written = [amount for own in amounts for amount in own]
        assert self.rows == len(written)
        if not {"subtracted", "counted, less the refund"} & set(treatments):
            assert self.total == pytest.approx(sum(written))

    def __getitem__(self, name):
        values, roster = self.customers.values, self.customers.roster
        table = values if name in values.column_names else roster
        return dict(zip(self.ids, table[name].to_pylist(), strict=True))

    def everything(self):
        found = {
            field.name: getattr(self.customers, field.name) for field in fields(self.customers)
        }
        return {
            name: getattr(value, "to_pylist", lambda v=value: v)() for name, value in found.items()
        }


@pytest.fixture
def write(tmp_path):
    numbers = itertools.count()

    def to_file(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}.csv")
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return path

    return to_file


@pytest.fixture
def read(write):
    """Reads sources, of which text of several lines stands for a file that holds it."""

    def customers(*sources, **options):
        sources = [write(s) if isinstance(s, str) and "\n" in s else s for s in sources]
        with open_source(sources, SourceSettings(**options)) as source:
            found = Read(source.customers())
        found.reconcile(sources)
        return found

    return customers
