-- The orders that have several lines, and those in which a column has several values.
select count(*), count(*) filter (least < most) from (
    select min(carried_{{ position }}) as least, max(carried_{{ position }}) as most
    from lines where reason is null
    group by customer, order_key having count(carried_{{ position }}) > 1
)
