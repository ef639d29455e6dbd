-- A table of what the workers have sent.
{% from 'staging/cells' import because %}
create or replace table {{ table }} as
select *
{% if table == 'lines' %}
replace (
    case
        when reason is null then null
        {% for reason in Reason %}
        when reason = {{ loop.index0 }} then {{ because(reason) }}
        {% endfor %}
    end as reason
)
{% endif %}
from arrivals
