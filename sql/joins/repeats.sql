-- How many values of a key are on several rows, and the first row that repeats one. Within files
-- every repeat counts. Otherwise only rows that differ do, since copies of a row are harmless.
select count(*), min(line) from (
    select max(_line) as line from (select *, hash(unpack(key_of(columns('^_c')))) as cells from {{ source }})
    where _aside is null and {{ key }} is not null
    {% if within_files %}
    group by {{ key }}, _line >> {{ bits }} having count(*) > 1
    {% else %}
    group by {{ key }} having min(cells) <> max(cells)
    {% endif %}
)
