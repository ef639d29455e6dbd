"""The stored model as SQL: the segment_of macro, and an expression for other databases."""

from collections.abc import Mapping, Sequence

from segmentry import sql
from segmentry.model.model import MUST_BE_POSITIVE, Model

Models = Mapping[str | None, Model]

_RESERVED = ("customer_id", "market", "segment_id", "segment_name")
_MOST_TERMS = 100  # Features times centres.
_ABOUT = "0 with no purchase or no net spending, otherwise NULL where a feature is NULL or NaN."


def output_names(columns: Sequence[str]) -> list[str]:
    """The source's columns as current_customers names them: apart from its own columns."""
    return [f"{name}_source" if name.lower() in _RESERVED else name for name in columns]


def macro_definition(models: Models) -> str:
    columns = _columns(models)
    arguments = [*([] if None in models else ["market"]), *columns.values()]
    about = f"The segment id for ({', '.join(arguments)}): {_ABOUT}"
    return (
        f"create or replace macro segment_of({', '.join(map(sql.ident, arguments))}) as "
        f"{_expression(models, portable=False)};\n"
        f"comment on macro segment_of is {sql.literal(about)};"
    )


def portable_expression(models: Models) -> str:
    """A CASE expression over columns named as in current_customers."""
    return f"/* A customer's segment id: {_ABOUT} */\n{_expression(models, portable=True)}\n"


def _columns(models: Models) -> dict[str, str]:
    features = next(iter(models.values())).scaling.features
    return dict(zip(features, output_names(features), strict=True))


def _expression(models: Models, *, portable: bool) -> str:
    return sql.render(
        "store/scoring",
        models=models,
        columns=_columns(models),
        must_be_positive=MUST_BE_POSITIVE,
        most_terms=_MOST_TERMS,
        portable=portable,
    ).strip()
