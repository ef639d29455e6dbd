{# A hash of some cells. One export may write as 5.00 what another writes as 5. #}
{% from 'staging/cells' import text %}
hash(0
{% for column in columns %}
{% if column.kind == 'text' %}
, key_of(case when {{ column.ref }} < ':' and (contains({{ column.ref }}, '.') or contains({{ column.ref }}, ','))
    then regexp_replace(trim({{ column.ref }}), '[.,]0*$|([.,]\d*[1-9])0*$', '\1') else {{ text(column) }} end)
{% else %}
, {{ column.ref }}
{% endif %}
{% endfor %}
)
