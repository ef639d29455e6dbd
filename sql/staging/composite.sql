{# Several columns as one: a year, month and day as 2024-1-31, or else words of a name. #}
{% from 'staging/cells' import id %}
{% set cells = [] %}
{% for part in parts %}{{ cells.append('(%s)::varchar' | format(id(part, true))) or '' }}{% endfor %}
{% if is_date %}
(regexp_replace({{ cells | join(" || '-' || ") }}, '^(\d\d-)', '20\1'))
{% else %}
(concat_ws(' ', {{ cells | join(', ') }}))
{% endif %}
