-- Some cells of some rows.
select _line, {% for column in columns %}trim({{ column.ref }}::varchar), {% endfor %}

from raw where _line in ({{ lines | join(', ') }})
