-- The orders and their customers, of all orders or of the first few.
select count(*), count(distinct customer) from (select customer from order_days {{ 'limit %d' | format(limit) if limit }})
