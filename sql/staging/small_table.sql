-- A table from one list a column.
select {% for name, type in types.items() %}unnest(${{ name }}::{{ type }}[]) as {{ name | ident }}, {% endfor %}
