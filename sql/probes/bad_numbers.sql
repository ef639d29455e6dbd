-- For each of some rows, which of the columns is the first that holds no usable number.
{% from 'staging/cells' import is_empty, number %}
select _line, case
    {% for column in columns if column.kind != 'text' or column in notations %}
    when not {{ is_empty(column) }} and not coalesce(isfinite({{ number(column, notations) }}), false)
    then {{ loop.index0 }}
    {% endfor %}
    else 0
end
from raw where _line in ({{ numbers | join(', ') }})
