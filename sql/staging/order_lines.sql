-- One row a line that counts, with the source's own columns after the four read from it.
{% from 'staging/cells' import because, carried, net, parsed, time %}
{% from 'staging/money' import money %}
create or replace view order_lines as
select
    customer::varchar as customer_id,
    order_id::varchar as order_id,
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
from (
    {% if grain.by_line %}
    select wide_lines.*, units from wide_lines
    join (
        select line, {{ net(lines) }} as units from accounted
        where outcome is null or outcome = {{ because(Reason.EARLIER) }}
    ) using (line)
    {% else %}
    select *, amount as units from wide_lines {{ 'join homes using (customer)' if has_currencies }}
    where reason is null
        {{ 'and coalesce(currency = home_currency, true)' if has_currencies }}
        {{ 'and ordered_at < %s::date + 1' | format(end | literal) if has_later }}
        {{ 'and hash(customer) %% %d = %d' | format(share[1], share[0]) if share }}
    {% endif %}
)
