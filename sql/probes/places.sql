-- The `_line` of some lines. A streamed file's rows have no number until they are counted here.
{% if not has_numbers %}
select unnest({{ positions }}) as position, position
{% elif is_streamed %}
select position, case when line % {{ 2 ** bits }} = {{ 2 ** bits - 1 }} then (file << {{ bits }}) + position - first else line end
from (select rowid as position, line, line >> {{ bits }} as file from lines where rowid in ({{ positions | join(', ') }}))
join (select line >> {{ bits }} as file, min(rowid) as first from lines group by all) using (file)
{% else %}
select rowid, line from lines where rowid in ({{ positions | join(', ') }})
{% endif %}
