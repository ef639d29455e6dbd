-- The number of rows, then the fields of `measurements.NumberSummary` for each column in turn.
{% from 'staging/cells' import number %}
with parsed as (
    select
        {% for column in columns %}
        {{ column.ref }} as cell_{{ loop.index }}, {{ number(column, notations) }} as parsed_{{ loop.index }},
        {% endfor %}
    from raw where _aside is null
),

numbers as (
    select
        {% for _ in columns %}
        cell_{{ loop.index }}, if(isfinite(parsed_{{ loop.index }}), parsed_{{ loop.index }}, null) as number_{{ loop.index }},
        {% endfor %}
    from parsed
)

select
    count(*),
    {% for column in columns %}
    {% set cell, n, is_text = 'cell_' ~ loop.index, 'number_' ~ loop.index, column.kind == 'text' %}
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
