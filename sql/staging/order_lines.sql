-- One row a line that counts, with the source's own columns after the four read from it.
-- `placed_lines` also has the line's position, its customer's id as parsed, and its whole units.
{% from 'staging/cells' import carried, parsed, time %}
{% from 'staging/orders' import money, net %}
create or replace view placed_lines as
with counted as (
    {% if is_spread %}
    select own.* replace (
        {% for name in ['customer', 'ordered_at'] + ['currency'] * format.has_currency %}
        coalesce(spread.{{ name }}, own.{{ name }}) as {{ name }},
        {% endfor %}
    ), coalesce(units, {{ net(format) }}) as units
    from wide_lines as own left join spread_totals as spread using (position)
    where reason is null or units is not null
    {% else %}
    select *, {{ net(format) }} as units from wide_lines where reason is null
    {% endif %}
)

select
    position as "#position",
    customer as "#customer",
    units as "#units",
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
    {{ 'and ordered_at < %s::date + 1' | format(period.end | literal) if period.end }};

create or replace view order_lines as select * exclude ("#position", "#customer", "#units") from placed_lines
