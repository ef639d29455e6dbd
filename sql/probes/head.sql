-- The first rows as text, for recognising the columns.
{% from 'staging/cells' import text %}
select _line, _aside::varchar, {% for column in columns %}{{ column.ref if column.kind == 'text' else text(column) }}, {% endfor %}

from {{ source }}
