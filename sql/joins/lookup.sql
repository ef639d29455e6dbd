-- One row a key of a table that is joined. Gives how many of the source's rows have a key, how
-- many of them have a partner, and how many of the table's rows have none.
create table {{ lookup }} as
select distinct on (1) {{ key.right_sql }} as _key, {% for own, joined in columns %}{{ own.ref }} as {{ joined.ref }}, {% endfor %}

from {{ other }} where _aside is null and _key is not null;

with used as (
    select {{ key.left_sql }} as _key, sum(rows) as rows
    from (select {{ key.left.ref }}, count(*) as rows from raw where _aside is null group by all)
    group by all
)

select
    coalesce(sum(rows) filter (used._key is not null), 0),
    coalesce(sum(rows) filter (other._key is not null), 0),
    count(*) filter (rows is null)
from used full join {{ lookup }} as other on used._key = other._key
