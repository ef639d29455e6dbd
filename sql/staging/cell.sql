{# One cell as a number, as a time, or else as text in lower case. #}
{% from 'staging/cells' import number, text, time %}
{% if notation %}
({{ number(column, {column: notation}) }})
{% elif form %}
({{ time(column, form) }})
{% else %}
coalesce(lower({{ text(column) }}), '')
{% endif %}
