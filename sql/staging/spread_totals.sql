-- One row a sale's line, where an order's total stands on one of them: the line's part of that
-- total, by its quantity and price. Parts are whole cents, and the first line gets what is left.
{% from 'staging/cells' import because %}
{% from 'staging/orders' import net, worth %}
{% set cent = 10 ** 6 %}
create table if not exists spread_totals as
with totals as materialized (
    select
        min(rowid) as first, customer, order_key, min(ordered_at) as ordered_at, sum({{ net(format) }})::{{ lines.sum_type }} as total
        {{ ', max(currency) as currency' if format.has_currency }}
    from lines where reason is null and amount > 0
    group by customer, order_key, lines.ordered_at::date
),

weighed as materialized (
    select position, first, total, coalesce(try_cast(abs({{ worth(value) }}) * 1e4 as bigint), 0) + 1 as weight
    from wide_lines as own join totals on own.order_key = totals.order_key
    where coalesce(own.customer = totals.customer, true) and coalesce(own.ordered_at::date = totals.ordered_at::date, true)
        and (reason is null and amount > 0 or reason in ({{ because(Reason.FURTHER_LINE) }}, {{ because(Reason.REPEATED_TOTAL) }}))
),

parts as materialized (
    select position, first, (total / {{ cent }} * weight / whole)::{{ lines.sum_type }} * {{ cent }} as units
    from weighed join (select first, sum(weight)::double as whole from weighed group by first) using (first)
)

select position, first, units + if(position = first, total - given, 0) as units, totals.* exclude (first, order_key, total)
from parts
join (select first, sum(units)::{{ lines.sum_type }} as given from parts group by first) using (first)
join totals using (first)
