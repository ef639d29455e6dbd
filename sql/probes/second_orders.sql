-- The orders and their customers, of all orders or of the first few.
select count(*), count(distinct customer_number) from (select customer_number from order_days {{ 'limit %d' | format(limit) if limit }})
