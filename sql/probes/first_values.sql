-- The first values of a column that starts with blanks.
{% from 'staging/cells' import is_empty, text %}
select left({{ text(column) }}, 1000) from {{ source }}
where _aside is null and {{ column.ref }}::varchar <> '' and not {{ is_empty(column) }} and {{ text(column) }} is not null
limit 500
