-- The first rows as text, for recognising the columns.
{% from 'sources/cells' import text %}
select _line, _aside::varchar, {% for column in columns %}coalesce({{ text(column) }}, ''), {% endfor %}

from head
