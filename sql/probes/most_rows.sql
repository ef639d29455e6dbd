-- The most rows that a customer has, but for some.
select coalesce(max(rows), 0) from (
    select customer, count(*) as rows from lines group by customer
)
where customer::varchar not in ({{ ids | map('literal') | join(', ') }})
