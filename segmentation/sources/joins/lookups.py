"""Joining a table with one row a key: products, customers, or the orders of a file of lines."""

from collections.abc import Sequence
from dataclasses import replace

from segmentry.errors import InputError
from segmentry.sources.columns.concepts import concepts_of
from segmentry.sources.columns.ranks import rank
from segmentry.sources.columns.roles import candidates
from segmentry.sources.joins.keys import JoinKey, repeats_in
from segmentry.sources.joins.names import Heading
from segmentry.sources.parsing.table import Column, Lookup, Table
from segmentry.sources.words import name_key

_MONEY = ("amount", "price", "quantity")


def add_lookup(source: Table, other: Table, key: JoinKey, is_optional: bool) -> None:
    """Give each row of the source the columns of its partner. No row is added or lost."""
    if key.repeats:
        raise InputError(
            f'{other.name} cannot be joined on "{key.right.name}": {key.repeats:,} of its values '
            f"are on several rows that differ ({repeats_in(other, key.right_sql)[1]}), which would "
            "multiply the money. Keep one row for each, or name another key with --join FILE:KEY."
        )
    own = [column for column in other.all_columns if column != key.right]
    names = joined_names(source, other, own, by_title=is_optional)
    joined = [
        replace(column, name=name, ref=f"_c{len(source.all_columns) + position}")
        for position, (column, name) in enumerate(zip(own, names, strict=True))
    ]
    lookup = source.engine.new_name()
    rows, matched, unused = source.engine.row(
        "joins/lookup",
        lookup=lookup,
        other=other.raw,
        key=key,
        columns=list(zip(own, joined, strict=True)),
    )
    refuse_no_partners(source, other, key, matched)
    with_roles = _with_roles(source, key, joined)
    source.add(Lookup(lookup, key.left_sql, joined), [c for c in joined if c not in with_roles])
    if matched < rows or not is_optional:
        without = no_partners(
            {f"the {rows:,} rows with that key": rows - matched, "its own rows": unused}
        )
        source.notes.append(f'{other.name} was joined on "{key.left.name}".{without}')


def no_partners(counts: dict[str, int]) -> str:
    """A sentence to append, on how many of each kind found no partner. Empty if all found one."""
    parts = [f"{count:,} of {kind}" for kind, count in counts.items() if count]
    return f" No partner was found for {' and '.join(parts)}." if parts else ""


def joined_names(
    source: Table, other: Table, columns: Sequence[Column], by_title: bool = False
) -> list[str]:
    """Columns keep their names. One that the source has too is called `products.price`, and a bare
    "name" that would tell nothing is called what its table is."""
    title = Heading.of(other).title
    taken = {name_key(column.name) for column in source.all_columns}
    names = []
    for column in columns:
        choices = [column.name, f"{title}.{column.name}", f"{title}.{column.name} #{len(taken)}"]
        if name_key(column.name) in ("name", "title"):
            choices.insert(0 if by_title else 1, title)
        if name_key(column.name) == "id":
            del choices[0]
        names.append(next(name for name in choices if name_key(name) not in taken))
        taken.add(name_key(names[-1]))
    return names


def refuse_no_partners(source: Table, other: Table, key: JoinKey, matched: int) -> None:
    """A join in which no row has a partner is on the wrong key or the wrong file."""
    if not matched:
        raise InputError(
            f'No "{key.left.name}" of {source.name} is in "{key.right.name}" of {other.name}. '
            "Check that they are of one export, or name the key with --join FILE:KEY."
        )


def _with_roles(source: Table, key: JoinKey, joined: list[Column]) -> list[Column]:
    """The joined columns that supply what the source lacks. The others only describe: a product's
    status or a customer's sign-up date must not be taken for an order's."""
    has = {role for role in ("customer", "date", "amount", "price") if candidates(source, role)}
    has_money = bool(has & {"amount", "price"})
    if key.is_of_orders and not has >= {"customer", "date"}:
        filled = [*has, "order", *(_MONEY if has_money else ("amount",))]
        return [c for c in joined if not any(rank(role, c.name) for role in filled)]
    return [
        column
        for column in joined
        if (rank("price", column.name) and not has_money)
        or (
            rank("customer", column.name)
            and ("customer" not in has or "unique" in concepts_of(column.name))
        )
    ]
