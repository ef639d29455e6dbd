-- One row a line with its order's columns first, one for each order that has no lines, and one for
-- each line that has no order or cannot be read. Gives the numbers of those four kinds.
{% from 'staging/cells' import because, is_empty %}
{% macro cell(column) %}{{ 'try_cast(%s as %s)' | format(column.ref, column.type) if column.type else column.ref }}{% endmacro %}
create table {{ joined }} as
with orders as (
    select
        {% for column in order_columns %}
        {% if column in totals %}
        case when not {{ is_empty(column) }} then coalesce({{ totals[column] }}, 'infinity') end
        {% else %}
        {{ cell(column) }}
        {% endif %}
        as f{{ loop.index0 }},
        {% endfor %}
        if(_aside is null, {{ key.left_sql }}, null) as order_key, _line as order_line, _aside as order_aside
    from raw
),

lines as (
    select
        {% for column in line_columns %}
        {{ cell(column) }} as f{{ order_columns | length + loop.index0 }},
        {% endfor %}
        if(_aside is null, {{ key.right_sql }}, null) as line_key, _line as own_line, _aside as line_aside
    from {{ lines.raw }}
    where _aside is distinct from {{ because(Reason.NOT_DATA) }}
    {% if lines.parts | length > 1 %}
    -- Where files overlap, an order's lines are those of the last file that has it.
    qualify line_key is null or _line >> {{ bits }} = max(_line >> {{ bits }}) over (partition by line_key)
    {% endif %}
)

select columns('^f\d+$'), order_line, own_line, coalesce(order_aside, line_aside) as _aside
from orders full join lines on order_key = line_key
order by order_line, own_line;

select
    count(*) filter (order_line is not null and own_line is not null),
    count(*) filter (own_line is null and _aside is null),
    count(*) filter (order_line is null and _aside is null),
    count(*) filter (order_line is null and _aside is not null)
from {{ joined }}
