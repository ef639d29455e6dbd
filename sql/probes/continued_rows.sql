-- The rows that would continue the order above, the order ids that repeat an earlier row's, and
-- for each column how many of those rows fill it.
{% from 'staging/cells' import is_empty %}
{% from 'staging/orders' import continues %}
select
    count(*) filter (_continues),
    {{ 'count(_id) - count(distinct _id)' if order else 0 }},
    {% for column in columns %}
    count(case when _continues then nullif({{ is_empty(column) }}, true) end),
    {% endfor %}
from (
    select *, {{ continues(blank, items) }} as _continues, {{ 'if(%s, null, %s)' | format(is_empty(order), order.ref) if order else 'null' }} as _id
    from {{ source }}
)
