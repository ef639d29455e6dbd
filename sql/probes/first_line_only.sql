-- Of the orders with several lines: their number, how many have one amount, and for each column
-- the most priced lines that fill it in one order, and in how many orders just one does.
{% from 'staging/cells' import is_empty %}
{% macro is_filled(column) %}{{ 'nullif(%s, \'\')' | format(column.ref) if column.kind == 'text' else column.ref }} is not null{% endmacro %}
with orders as (
    select
        count(*) filter ({{ is_filled(money) }}) as amounts,
        count(*) filter (is_priced) as priced,
        {% for column in columns %}
        count(*) filter (is_priced and not {{ is_empty(column) }}) as filled_{{ loop.index }},
        {% endfor %}
    from (select *, regexp_matches({{ money.ref }}::varchar, '^[^-(]*\d[^-]*$') as is_priced from {{ source }})
    where _aside is null and not {{ is_empty(order) }}
    group by {{ order.ref }} having count(*) > 1
)

select
    count(*),
    count(*) filter (amounts = 1),
    {% for column in columns %}
    [max(filled_{{ loop.index }}) filter (priced > 1), count(*) filter (priced > 1 and filled_{{ loop.index }} = 1)],
    {% endfor %}
from orders
