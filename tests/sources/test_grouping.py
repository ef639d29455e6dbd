"""Numbering ids and grouping by customer, beside pandas."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from segmentry.sources import grouping
from segmentry.sources.grouping import Grouping, group_by_customer
from segmentry.sources.numbering import Numbering


def test_values_are_numbered_as_they_first_come_however_the_table_grows():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.integers(0, 3000, 5000), rng.integers(1, 4, 5000))
    # Few distinct low bits, so that most keys have to look for a free slot.
    hashes = (values << 24 | values % 50).astype(np.uint64)
    numbering = Numbering()
    numbers = [
        numbering.add(pa.array(hashes[rows]), pa.array(values[rows]))
        for rows in np.split(np.arange(len(values)), [0, 1, 10, 700, 4000])
    ]
    codes, distinct = pd.factorize(values)
    assert np.array_equal(np.concatenate(numbers), codes)
    assert numbering.values.to_pylist() == distinct.tolist()


@pytest.mark.parametrize(("bytes_at_once", "block"), [(2**29, 2**18), (1, 50)])
def test_groups_are_those_of_pandas_in_one_pass_or_several(monkeypatch, bytes_at_once, block):
    monkeypatch.setattr(grouping, "BYTES_AT_ONCE", bytes_at_once)
    monkeypatch.setattr(grouping, "BLOCK_LINES", block)
    rng, size = np.random.default_rng(1), 6000
    customers = (300 * rng.random(size) ** 5).astype(np.int32)  # The first has 2,000 lines.
    columns = {"time": rng.integers(0, 64, size), "key": rng.integers(-2, 2, size)}
    lines = pd.DataFrame(columns | {"position": range(size), "amount": rng.integers(-9, 9, size)})
    lines = lines.sample(frac=0.9, random_state=0)
    functions = ["sum", "min", "max", "xor", "negative"]

    pieces = group_by_customer(
        lambda: pa.table(lines).to_batches(500),
        customers,
        Grouping(("time", "key"), [("amount", name) for name in functions], ignored_bits=3),
    )

    groups = lines.groupby([customers[lines.position], lines.time // 8, lines.key.to_numpy()])
    expected = groups.agg(
        rows=("key", "size"),
        time=("time", "min"),
        key=("key", "min"),
        amount_sum=("amount", "sum"),
        amount_min=("amount", "min"),
        amount_max=("amount", "max"),
        amount_xor=("amount", lambda own: np.bitwise_xor.reduce(own.to_numpy())),
        amount_negative=("amount", lambda own: own[own < 0].sum()),
    )
    found = pa.concat_tables(pieces).to_pandas()
    assert found.pop("customer_number").tolist() == expected.index.get_level_values(0).tolist()
    pd.testing.assert_frame_equal(found, expected.reset_index(drop=True))


def test_no_lines_give_one_empty_piece():
    [piece] = group_by_customer(list, np.zeros(0, np.int32), Grouping(("key",), [("key", "max")]))
    assert piece.shape == (0, 4)
