-- One row a line, in their order.
select key_of(customer) as key, customer from lines
