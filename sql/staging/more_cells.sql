-- Reads more of each row of the source, and sets it beside its line in `wide_lines`.
create table {{ tables[-1] }} as
select {% for name, expression in cells.items() %}{{ expression }} as {{ name }}, {% endfor %}

from parsed_lines {{ 'order by line' if is_shuffled }};

create or replace view wide_lines as
from (select rowid as position, * from lines) {% for table in tables %} positional join {{ table }}{% endfor %};
