-- One row a customer.
select distinct customer_id from orders
