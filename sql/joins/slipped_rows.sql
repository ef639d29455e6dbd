-- The first row of a table whose values are in the wrong columns, or null.
{% from 'staging/cells' import because %}
select min(_line) from {{ source }} where _aside = {{ because(Reason.SLIPPED) }}
