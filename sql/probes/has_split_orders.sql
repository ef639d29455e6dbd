-- Whether an order has a customer or status on some of its lines and not on others.
{% from 'staging/orders' import is_blank %}
select exists (
    from lines
    where not {{ is_blank(format) }} and order_key in (from blank_orders)
)
