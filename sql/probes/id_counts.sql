-- For each of some columns, the share of rows that have an id in it, and about how many ids it has.
{% from 'staging/cells' import id %}
select
    {% for column in columns %}
    count({{ id(column) }}) / count(*), approx_count_distinct({{ id(column) }}),
    {% endfor %}
from {{ source }} where _aside is null
