-- One row an order on one day, in one currency. An order that does not count, but shows that its
-- customer exists, has a total of zero. The last three columns are signs of repeated rows.
{% from 'staging/cells' import because %}
{% from 'staging/orders' import net %}
drop table if exists order_days;

create or replace view seen as
select *, {{ 'if(reason is null, %s, 0)' | format(net(format)) if uncounted else net(format) }} as total
from lines
where reason is null
    {% for reason in uncounted %}
    or reason = {{ because(reason) }} and customer is not null and ordered_at is not null
    {% endfor %};

create table order_days as
select
    customer,
    order_key,
    {{ 'currency' if format.has_currency else '0::tinyint as currency' }},
    {{ 'coalesce(min(ordered_at) filter (reason is null), min(ordered_at))' if uncounted else 'min(ordered_at)' }} as ordered_at,
    sum(total)::{{ lines.sum_type }} as total,
    sum(if(reason is null, greatest(amount, 0) - total, 0))::{{ lines.sum_type }} as returned,
    {% if format.carried.market %}
    max(market) as market,
    {% endif %}
    {% if not is_final %}
    count(*)::uinteger as rows,
    max(ordered_at) > min(ordered_at) as has_times,
    -- Equal amounts cancel in an xor, so this holds if all are in pairs or all are the same.
    count(*) > 1 and (bit_xor(amount) = 0 or bit_xor(amount) = sum(amount)::{{ lines.sum_type }} // count(*)) as is_alike,
    {% endif %}
from seen
group by customer, order_key, seen.ordered_at::date {{ ', currency' if format.has_currency }}
