-- Those of the ids that have far more rows than any other customer.
{% from 'sources/cells' import id %}
with counts as (
    select ({{ id(column, form.is_float) }})::varchar as customer, count(*) as rows from raw group by all
)

select customer from counts
where customer in ({{ ids | map('literal') | join(', ') }}) and rows >= 10
    and rows > 3 * (select max(rows) from counts where customer not in ({{ ids | map('literal') | join(', ') }}))
order by customer
