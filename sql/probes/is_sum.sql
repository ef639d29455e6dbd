-- Whether a number in one row is, to a unit, the sum of the several above it.
{% from 'staging/cells' import parsed %}
with numbers as (
    select rowid as position, field, unnest([
        {% for notation in notations %}
        {'mark': {{ loop.index }}, 'number': {{ parsed('cell', notation) }}},
        {% endfor %}
    ], recursive := true)
    from (
        unpivot (select rowid, {{ fields | join(', ') }} from {{ part.relation }} where _aside is null and rowid <= $row)
        on {{ fields | join(', ') }} into name field value cell
    )
)

select count(*) > 0 from (
    select 1 from numbers
    group by field, mark
    having count(*) filter (number <> 0) > 3
        and abs(sum(if(position = $row, -number, number))) < 1
        and bool_or(position = $row and abs(number) > 1)
)
