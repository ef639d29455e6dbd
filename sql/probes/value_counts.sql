-- The commonest values of a column, and their numbers of rows.
{% from 'staging/cells' import is_empty, text %}
select {{ text(column) }} as value, sum(rows) from (
    select {{ column.ref }}, count(*) as rows from {{ source }} where _aside is null group by all
)
where not {{ is_empty(column) }} and value is not null
group by all order by 2 desc, 1 limit 1000
