-- One row a line that counts in spending, with the source's own columns after the four read from it.
{% from 'staging/cells' import carried, net, order_id %}
select
    counted.customer::varchar as customer_id,
    ({{ order_id(lines) }})::varchar as order_id,
    {{ 'counted.first_at' if lines.columns.date else 'null::timestamp' }} as date,
    (units // {{ 10 ** ([lines.digits - scale, 38] | min) }})::decimal(38, 0) * 0.{{ '0' * (scale - 1) }}1 as amount,
    {% for name, column in columns.items() %}
    {{ carried(column) }} as {{ name | ident }},
    {% endfor %}
from (
    select line, customer, first_at, {{ net(lines) }} as units
    from accounted where outcome is null
) as counted
join raw on _line = counted.line
