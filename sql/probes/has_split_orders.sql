-- Whether an order has a customer or status on some of its lines and not on others.
{% set is_blank = 'customer is null' ~ (' or status is null' if format.has_status else '') %}
select exists (
    from lines
    where not ({{ is_blank }}) and order_key in (select order_key from lines where {{ is_blank }})
)
