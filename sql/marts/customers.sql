-- One row a customer, by id: the roster's four columns, the measures, then the carried columns.
with summed as (
    select
        customer_id,
        any_value(market) as market,
        coalesce(sum(amount) filter (date >= $window_start), 0)::double as money,
        count(*) filter (is_purchase and date >= $window_start) as purchases,
        min(date::date) filter (is_purchase) as first_at,
        max(date::date) filter (is_purchase) as last_at
    from orders
    group by customer_id
)

select
    customer_id,
    market,
    money,
    case
        when last_at is null then 'no purchase'
        when purchases = 0 then 'inactive'
        when money <= 0 then 'net spending not above zero'
    end as reason,
    money as spending,
    purchases::double as frequency,
    {% if as_of %}
    ({{ as_of | literal }}::date - last_at)::double as recency,
    ({{ as_of | literal }}::date - first_at)::double as tenure,
    {% endif %}
    money / nullif(purchases, 0) as order_value,
    {% for position in range(carried) %}
    carried_{{ position }},
    {% endfor %}
from summed
{% if carried %}
left join customer_columns using (customer_id)
{% endif %}
order by customer_id
