-- One row a line that counts in spending, with the source's own columns after the four read from it.
{% from 'sources/cells' import carried %}
select
    counted.customer::varchar as customer_id,
    lines.order_id::varchar as order_id,
    {{ 'counted.first_at' if lines.columns.date else 'null::timestamp' }} as date,
    (counted.spent || 'e-{{ lines.digits }}')::decimal(38, {{ scale }}) as amount,
    {% for name, column in columns.items() %}
    {{ carried(column) }} as {{ name | ident }},
    {% endfor %}
from seen as counted
semi join (select line from accounted where outcome is null) using (line)
join lines using (line)
join raw on _line = counted.line
order by counted.line
