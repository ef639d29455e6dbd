-- One row an object, with each value as text.
create table {{ table }} as
select {% for _ in pointers %}cells[{{ loop.index }}] as f{{ loop.index0 }}, {% endfor %}is_broken
from (select json is null as is_broken, json_extract_string(json, [{{ pointers | map('literal') | join(', ') }}]) as cells from {{ objects }});

drop table {{ objects }};
