"""Checking a user's aggregate, so that it can read the customer's order lines and nothing else.

An aggregate is stored with the model and run again by whoever scores with that folder, so the check
is made each time, on the tree from DuckDB's own parser. Only that tree is then run.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import duckdb

from segmentry import sql

Node = dict[str, Any]
"""A part of a statement, as `json_serialize_sql` gives it."""

_PLAIN = {"BETWEEN", "CASE", "CAST", "COLLATE", "COMPARISON", "CONJUNCTION", "CONSTANT", "OPERATOR"}
_PLAIN |= {"COLUMN_REF", "FUNCTION", "TYPE"}
_REFUSED = {"SUBQUERY": "a subquery", "WINDOW": "a window function", "STAR": "a *"}
# Other macros may hide a subquery.
_MACROS = re.compile(
    r"if|nullif|wavg|weighted_avg|geomean|geometric_mean|split_part|date_add|days_in_month|fdiv|"
    r"(list|array)_\w+"
)
_CLOCK = re.compile(
    r"now|today|ago|age|transaction_timestamp|(get_)?(current_|current_local|local)(date|time|timestamp)"
)
_SESSION = re.compile(r"(txid_)?current\w*|getvariable|in_search_path|json_\w*serialize\w*|version")


class AggregateError(ValueError):
    """Its message completes the sentence `The measure ...`."""


def checked_aggregate(db: duckdb.DuckDBPyConnection, text: str, columns: Collection[str]) -> str:
    """The aggregate as it is safe to run. In it, a sum of no lines is 0 and not NULL."""
    statement = _parsed(db, text)
    [expression] = statement["statements"][0]["node"]["select_list"]
    kinds = dict(db.sql(sql.load("probes/functions")).fetchall())
    nodes = list(_nodes(expression))
    for node in nodes:
        if node["class"] not in _PLAIN:
            what = _REFUSED.get(node["class"], f"a {node['class'].lower()}")
            raise AggregateError(f"has {what}, and may only use the customer's own order lines.")
    for node in nodes:
        if node["class"] == "COLUMN_REF":
            _check_column(node["column_names"], columns)
        elif node["class"] == "FUNCTION":
            _check_function(node, kinds)
    calls = [node for node in nodes if node["class"] == "FUNCTION"]
    if not any(_is_aggregate(call["function_name"].lower(), kinds) for call in calls):
        raise AggregateError("must aggregate the lines, as sum(amount) or avg(quantity) does.")
    # An exact amount has too many decimals to be multiplied without overflowing.
    factors = {
        id(own): own for call in calls if call["function_name"] == "*" for own in _nodes(call)
    }
    for node in factors.values():
        if node["class"] == "COLUMN_REF" and node["column_names"][-1].lower() == "amount":
            _wrap(db, node, "inner_part::double")
    for call in calls:
        if call["function_name"].lower() in ("sum", "count_if", "countif"):
            _wrap(db, call, "coalesce(inner_part, 0)")
    expression["alias"] = ""
    [(printed,)] = db.execute("select json_deserialize_sql($1)", [json.dumps(statement)]).fetchall()
    return str(printed).removeprefix("SELECT ")


def _parsed(db: duckdb.DuckDBPyConnection, text: str) -> Node:
    """The statement `select TEXT`, if the text is one expression."""
    try:
        expression = str(duckdb.SQLExpression(text))
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0].partition(": ")[2] or str(error)
        raise AggregateError(f"is not one SQL expression: {reason}.") from None
    [(tree,)] = db.execute("select json_serialize_sql($1)", [f"select {expression}"]).fetchall()
    statement: Node = json.loads(tree)
    if statement["error"]:
        raise AggregateError(f"is not one SQL expression: {statement['error_message']}.")
    return statement


def _nodes(tree: object) -> Iterator[Node]:
    """Every expression in a tree."""
    if isinstance(tree, dict):
        if "class" in tree:
            yield tree
        yield from _nodes(list(tree.values()))
    elif isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)


def _check_column(path: list[str], columns: Collection[str]) -> None:
    name = path[1] if len(path) > 1 and path[0].lower() == "order_lines" else path[0]
    if name.lower() in {column.lower() for column in columns}:
        return
    _refuse_clock(name)
    shown = ", ".join(c if c.isidentifier() else sql.ident(c) for c in list(columns)[:40])
    raise AggregateError(
        f'names "{name}", which the order lines do not have. Put text in single quotes and a name '
        f"with spaces in double quotes. The columns are {shown}."
    )


def _check_function(call: Node, kinds: dict[str, str]) -> None:
    name = call["function_name"].lower()
    _refuse_clock(name)
    if call["catalog"] or call["schema"] not in ("", "main"):
        raise AggregateError(f"calls {call['schema']}.{name}. Write it as {name}(...).")
    if name not in kinds:
        raise AggregateError(f"calls {name}(), which is no function of DuckDB's.")
    is_plain = kinds[name] in ("scalar", "aggregate") and not _SESSION.fullmatch(name)
    if not is_plain and not _MACROS.fullmatch(name):
        raise AggregateError(f"calls {name}(), and may only use the customer's own order lines.")


def _refuse_clock(name: str) -> None:
    if _CLOCK.fullmatch(name.lower()):
        raise AggregateError(f"reads the clock with {name}. Use as_of, which follows --as-of.")


def _is_aggregate(name: str, kinds: dict[str, str]) -> bool:
    return kinds[name] == "aggregate" or name in (
        "wavg",
        "weighted_avg",
        "geomean",
        "geometric_mean",
    )


def _wrap(db: duckdb.DuckDBPyConnection, node: Node, wrapper: str) -> None:
    """Turns the node, in place, into the wrapper with the node for its `inner_part`."""
    [outer] = _parsed(db, wrapper)["statements"][0]["node"]["select_list"]
    [inner] = [own for own in _nodes(outer) if own["class"] == "COLUMN_REF"]
    for target, content in ((inner, dict(node)), (node, outer)):
        target.clear()
        target.update(content)
