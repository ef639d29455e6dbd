-- One row a customer with an order or a refund in a campaign's days.
select
    customer_id,
    sum(amount)::double as spent,
    bool_or(is_purchase) as has_bought
from orders
where date::date between $first_day and $last_day
group by customer_id
