-- Those of the ids whose rows have several emails.
{% from 'staging/cells' import id %}
select ({{ id(format.columns.customer, format.customer_form.is_float) }})::varchar as customer from raw
where _aside is null and customer in ({{ ids | map('literal') | join(', ') }})
group by all having count(distinct {{ id(email) }}) > 1
