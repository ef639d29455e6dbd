-- One row a customer of today (the table `today`), in order, with the features of an earlier run.
select
{% for name in features %}
    stored.{{ name | ident }},
{% endfor %}
from today
left join {{ table | ident }} as stored using (customer_id)
order by today.position
