-- One row a customer of `audience`, in the order of the draw, with what is known of their spending.
-- Without a forecast, a customer is expected to keep their pace, less so the longer they are silent.
select
    customer_id,
    market,
    segment_id,
    segment_name,
{% if horizon %}
    coalesce(expected_spending, 0) * $days / {{ horizon }} as expected_spending,
    coalesce(buy_probability, 0) as buy_probability,
{% elif is_dated %}
    coalesce(greatest(spending, 0) * $days / (tenure + 90) * 0.5 ** (recency / 180), 0)
        as expected_spending,
    0 as buy_probability,
{% else %}
    0 * $days as expected_spending,
    0 as buy_probability,
{% endif %}
    coalesce(try_cast(spending as double), 0) as spending,
    {{ 'greatest(order_value, 0)' if is_dated else 0 }}::double as order_value
from audience
order by market, segment_id, 5, 7, customer_id
