-- The rows of some customers, and of any whose id a spreadsheet may have rounded to 1.2E+12.
select customer::varchar, {{ 'sum(rows)' if source == 'parcels' else 'count(*)' }} from {{ source }}
{% if is_integer %}
where customer in ({{ ids | join(', ') }})
{% else %}
where customer < ':' and (contains(customer, 'E+') or customer in ({{ ids | map('literal') | join(', ') }}))
{% endif %}
group by customer
