-- Order numbers that start again name an order only together with its day.
update lines set order_key = hash(order_key, ordered_at::date) where has_order_id
