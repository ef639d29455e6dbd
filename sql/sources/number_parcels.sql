-- A streamed file's rows have no numbers. Its first rows do, and serve as the examples.
update parcels set line = firsts.line
from (select customer, order_key, reason, min(line) as line from first_lines
    {{ 'where reason is not null' if only_left_out }} group by all) as firsts
where parcels.order_key = firsts.order_key
    and parcels.customer is not distinct from firsts.customer
    and parcels.reason is not distinct from firsts.reason
