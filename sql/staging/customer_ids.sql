-- One row a customer of any line, sorted by their ids as text.
select customer, arrival from arrivals order by customer::varchar
