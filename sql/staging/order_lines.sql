-- One row a line that counts, with the source's own columns after the four read from it.
{% from 'staging/cells' import because, carried, parsed, time %}
{% from 'staging/orders' import money, net, worth %}
create or replace view order_lines as
with
{% if value %}
-- Where an order's total stands on one line, it is spread over all by their quantity and price.
{% set cent = 10 ** 6 %}
{% set further = because(Reason.FURTHER_LINE) ~ ', ' ~ because(Reason.REPEATED_TOTAL) %}
totals as (
    select customer, order_key, min(ordered_at) as ordered_at, sum({{ net(format) }}) as total,
        {{ 'max(currency)' if format.has_currency else 'null' }} as currency
    from lines where reason is null and amount > 0
    group by customer, order_key, lines.ordered_at::date
),

weighed as (
    select
        own.* replace (totals.customer as customer, totals.ordered_at as ordered_at {{ ', totals.currency as currency' if format.has_currency }}),
        total,
        coalesce(abs({{ worth(value) }}), 0) + 1e-9 as weight
    from wide_lines as own join totals on own.order_key = totals.order_key
        and coalesce(own.customer = totals.customer, true) and coalesce(own.ordered_at::date = totals.ordered_at::date, true)
    where reason is null and amount > 0 or reason in ({{ further }})
),

-- Differences of running sums, so that the parts add up to the total exactly.
counted as (
    select * exclude (total, weight, so_far), so_far - lag(so_far, 1, 0) over earlier as units
    from (
        select *, if(
            position = max(position) over whole, total,
            (total / {{ cent }} * sum(weight) over earlier / sum(weight) over whole)::hugeint * {{ cent }}
        ) as so_far
        from weighed
        window whole as (partition by customer, order_key, ordered_at), earlier as (whole order by position)
    )
    window earlier as (partition by customer, order_key, ordered_at order by position)
    union all by name
    select *, {{ net(format) }} as units from wide_lines where reason is null and amount <= 0
)
{% else %}
counted as (select *, {{ net(format) }} as units from wide_lines where reason is null)
{% endif %}

select
    customer::varchar as customer_id,
    {{ 'order_id' if has_order_id else 'null' }}::varchar as order_id,
    ordered_at as date,
    {{ money('units', lines) }} as amount,
    {% for name, typed in columns.items() %}
    {% if typed.notation %}
    {{ 'try_cast(%s as bigint)' | format(parsed(typed.column.ref, typed.notation)) if typed.is_whole else parsed(typed.column.ref, typed.notation) }}
    {% elif typed.form %}
    {{ time(typed.column, typed.form) }}
    {% else %}
    {{ carried(typed.column) }}
    {% endif %}
    as {{ name | ident }},
    {% endfor %}
from counted {{ 'join homes using (customer)' if has_currencies }}
where true
    {{ 'and coalesce(currency = home_currency, true)' if has_currencies }}
    {{ 'and ordered_at < %s::date + 1' | format(period.end | literal) if period.end }}
    {{ 'and hash(customer) %% %d = %d' | format(period.share[1], period.share[0]) if period.share }}
