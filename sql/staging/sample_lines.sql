-- All lines of some customers, which show as well as all others how the source was written.
create or replace table sample_lines as
select customer, order_key, has_order_id, ordered_at, amount {{ ', status' if format.has_status }}
from lines
where reason is null {{ 'and hash(customer) %% %d::ubigint = 0' | format(every) if every > 1 }}
