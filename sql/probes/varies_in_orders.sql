-- Whether a column has several values within many of the orders that have several lines.
select coalesce(avg((least < most)::integer) > 0.1, false) from (
    select min(carried_{{ position }}) as least, max(carried_{{ position }}) as most
    from lines where reason is null
    group by customer, order_key having count(carried_{{ position }}) > 1
)
