-- The fields of `order_totals._Tally`.
{% from 'staging/orders' import progress, worth %}
with orders as (
    select
        count(*) as rows,
        min(amount) as least,
        max(amount) as most,
        rows > 1 and least = most as is_constant,
        most / 1e{{ format.digits }} * {{ format.columns.divisor }} as money,
        min(worth) < max(worth) as differs,
        {% if value.has_price %}
        -- Halfway, on a log scale, between what one line is worth and what all are.
        money * money > sum(worth) * avg(worth) as is_of_all
        {% else %}
        null::boolean as is_of_all
        {% endif %}
    from (select *, {{ worth(value) }} as worth from wide_lines where reason is null and amount > 0)
    group by customer, order_key, ordered_at::date, hash({{ payment }}, {{ progress(statuses) }})
)

select
    count(*),
    count(*) filter (is_constant),
    count(*) filter (least < most),
    coalesce(sum(rows - 1) filter (is_constant), 0),
    count(*) filter (is_constant and not differs and not is_of_all),
    count(*) filter (is_constant and (differs or is_of_all)),
    count(distinct most),
    round(nullif(regr_slope(ln(most), ln(rows)), 'nan'), 6)
from orders
