"""The stored model as SQL: the segment_of macro, and an expression for other databases."""

from collections.abc import Callable, Mapping, Sequence

from segmentry import sql
from segmentry.model.model import MUST_BE_POSITIVE, Model

Models = Mapping[str | None, Model]

_RESERVED = ("customer_id", "market", "segment_id", "segment_name")
_MOST_TERMS = 100  # Features times centres.
ABOUT = "0 with no purchase or no net spending, otherwise NULL where a feature is NULL or NaN."


def output_names(columns: Sequence[str]) -> list[str]:
    """The source's columns as current_customers names them: apart from its own columns."""
    return [f"{name}_source" if name.lower() in _RESERVED else name for name in columns]


def macro_definition(models: Models) -> str:
    columns = _columns(models)
    arguments = [*([] if None in models else ["market"]), *columns.values()]
    about = f"The segment id for ({', '.join(arguments)}): {ABOUT}"
    return (
        f"create or replace macro segment_of({', '.join(map(sql.ident, arguments))}) as "
        f"{_expression(models, _as_double, portable=False)};\n"
        f"comment on macro segment_of is {sql.literal(about)};"
    )


def case_expression(models: Models, as_double: Callable[[str], str]) -> str:
    """Standard SQL over columns named as in current_customers, each of which `as_double` reads."""
    return _expression(models, as_double, portable=True)


def _as_double(name: str) -> str:
    return f"cast({sql.ident(name)} as double precision)"


def _columns(models: Models) -> dict[str, str]:
    features = next(iter(models.values())).scaling.features
    return dict(zip(features, output_names(features), strict=True))


def _expression(models: Models, as_double: Callable[[str], str], *, portable: bool) -> str:
    return sql.render(
        "store/scoring",
        models=models,
        columns={feature: as_double(name) for feature, name in _columns(models).items()},
        must_be_positive=MUST_BE_POSITIVE,
        most_terms=_MOST_TERMS,
        portable=portable,
    ).strip()
