"""Short ways to write a source and read it."""

import itertools
import textwrap
from dataclasses import fields

import pytest

from segmentry.settings.source import SourceSettings
from segmentry.sources.reading import open_source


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

    def customers(*sources, shares=None, **options):
        sources = [write(s) if isinstance(s, str) and "\n" in s else s for s in sources]

        def of(share):
            with open_source(sources, SourceSettings(**options)) as source:
                return source.customers(share=share)

        if shares is None:
            return Read(of(None))
        from segmentry.sources.shares import combine

        return Read(combine([of((index, shares)) for index in range(shares)]))

    return customers
