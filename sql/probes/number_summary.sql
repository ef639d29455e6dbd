-- The number of rows, then the fields of `measurements.NumberSummary` for each column in turn.
{% from 'staging/cells' import number %}
with parsed as (
    select {% for column in columns %}{{ column.ref }}, {{ number(column, notations) }} as parsed{{ column.ref }}, {% endfor %}

    from raw where _aside is null
),

numbers as (
    select {% for column in columns %}{{ column.ref }}, if(isfinite(parsed{{ column.ref }}), parsed{{ column.ref }}, null) as number{{ column.ref }}, {% endfor %}

    from parsed
)

select
    count(*),
    {% for column in columns %}
    {% set cell, n, is_text = column.ref, 'number' ~ column.ref, column.kind == 'text' %}
    count({{ n }}),
    {% if is_text %}
    count(case when {{ n }} is null then nullif(is_missing({{ cell }}), true) end),
    {% else %}
    count(if(isinf({{ cell }}::double), 1, null)),
    {% endif %}
    min({{ n }}),
    max({{ n }}),
    approx_count_distinct({{ n }}),
    coalesce(bool_and({{ n }} = trunc({{ n }})), false),
    {% if is_text %}
    coalesce(bool_or(
        ({{ cell }} >= '00' and {{ cell }} < '0:' or starts_with({{ cell }}, '+') and {{ n }} > 1e8) and {{ n }} = trunc({{ n }}) and {{ n }} <> 0
    ), false),
    {% else %}
    false,
    {% endif %}
    {% endfor %}
from numbers
