-- One share's rows of a table that this worker has parsed. A line gets its position among all of
-- the source's, and its row's number if its file was streamed.
select * exclude (share)
{% if table == 'lines' %}
    replace (
        case
            when false then 0
            {% for line, position in starts.items() %}
            when line = {{ line }} then rowid + ({{ line - (2 ** bits - 1) - position }})
            {% endfor %}
            else line
        end as line
    ),
    rowid + {{ earlier }} as position_in_source
{% endif %}
from {{ table }}
where share = {{ share }}
