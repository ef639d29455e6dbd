-- Whether a column holds anything but the given values.
{% from 'sources/cells' import is_empty, text %}
select exists (
    from raw where _aside is null and not {{ is_empty(column) }} and not list_contains($values, lower({{ text(column) }}))
)
