-- A file's rows of data under its own name and with its own column names, for the user's query.
{% from 'staging/cells' import viewed %}
create or replace view {{ catalog }}.{{ title | ident }} as
select {% for view in views %}{{ viewed(view) }} as {{ view.column.name | ident }}, {% endfor %}

from memory.main.{{ source }} where _aside is null
