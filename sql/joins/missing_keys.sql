-- How many of the source's keys another table lacks.
select count(distinct _key)
from (
    select {{ key.left_sql }} as _key
    from (select distinct {{ key.left.ref }} from raw where _aside is null)
)
anti join (select {{ key.right_sql }} as _key from {{ other }} where _aside is null) using (_key)
