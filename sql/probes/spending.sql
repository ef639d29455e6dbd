-- The money of all customers, in units.
select coalesce(sum(total), 0) from order_days
