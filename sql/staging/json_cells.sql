-- One row an object, with each value as text.
create table {{ table }} as
select {% for _ in pointers %}cells[{{ loop.index }}] as f{{ loop.index0 }}, {% endfor %}{{ 'parent, ' if with_parent }}is_broken
from (select {{ 'parent, ' if with_parent }}json is null as is_broken, json_extract_string(json, [{{ pointers | map('literal') | join(', ') }}]) as cells from {{ objects }});

drop table {{ objects }};
