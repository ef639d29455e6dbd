"""The user's own measures, as --measure, [measures] and Python give them."""

from collections.abc import Mapping

from segmentry.measures.builtin import CORE

_TAKEN = {
    *CORE,
    *("customer_id", "market", "segment_id", "segment_name"),
    *("distance", "confidence", "is_outlier", "reason"),
    *("buy_probability", "expected_orders", "expected_spending", "revenue_at_risk"),
}


def by_name(value: object) -> object:
    """A mapping from name to aggregate, from one or from any number of `name=AGGREGATE`."""
    if isinstance(value, str):
        value = [value]
    if isinstance(value, Mapping):
        pairs = [(str(name), text) for name, text in value.items()]
    elif isinstance(value, list | tuple):
        pairs = [(name, text) for name, _, text in (str(own).partition("=") for own in value)]
    else:
        return value
    names = [name.strip().lower() for name, _ in pairs]
    for name, (_, text) in zip(names, pairs, strict=True):
        if not name.isidentifier() or not str(text).strip():
            raise ValueError(
                'write it as "name=AGGREGATE", such as "items=sum(quantity)", with a name of '
                "letters, digits and underscores"
            )
        if name in _TAKEN:
            raise ValueError(f'"{name}" is one of Segmentry\'s own columns. Choose another name')
        if names.count(name) > 1:
            raise ValueError(f'"{name}" is declared twice')
    return {name.strip(): text.strip() if isinstance(text, str) else text for name, text in pairs}
