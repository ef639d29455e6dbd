-- The largest amount, and how many orders of several lines have one amount or several.
with orders as (
    {% if source != 'parcels' %}
    select count(*) as rows, min(money) as least, max(money) as most
    from {{ source }} where reason is null group by customer, order_key
    {% elif is_split %}
    select sum(rows) as rows, min(least) as least, max(most) as most
    from parcels where reason is null group by customer, order_key
    {% else %}
    select rows, least, most from parcels where reason is null
    {% endif %}
)

select
    max(greatest(most, -least))::double,
    count(*),
    coalesce(sum(rows - 1) filter (least = most and most <> 0), 0),
    count(*) filter (rows > 1 and least = most and most <> 0),
    count(*) filter (least < most and (least >= 0 or most <= 0))
from orders
