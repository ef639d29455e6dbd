-- The most rows that a customer has, but for some.
select coalesce(max(rows), 0) from (
    select customer, {{ 'sum(rows)' if source == 'parcels' else 'count(*)' }} as rows from {{ source }} group by customer
)
where customer::varchar not in ({{ ids | map('literal') | join(', ') }})
