-- How many of the source's keys first occur after a day, and how many of those another table lacks.
-- Then the same for the other keys. Without dates, a key is new if it follows all of the table's.
{% from 'staging/cells' import time %}
with known as (
    select distinct {{ key.right_sql }} as _key from {{ other }} where _aside is null and _key is not null
),

used as (
    select {{ key.left_sql }} as _key, min({{ time(dates, form) if dates else 'null' }})::date as first_day
    from raw
    where _aside is null and _key is not null
    group by all
),

marked as (
    select
        {% if dates %}
        first_day > {{ after | string | literal }}::date as is_new,
        {% else %}
        lpad(used._key::varchar, 64, '0') > (select max(lpad(_key::varchar, 64, '0')) from known) as is_new,
        {% endif %}
        known._key is null as is_missing
    from used left join known using (_key)
    {% if dates and until %}
    where first_day <= {{ until | string | literal }}::date
    {% endif %}
)

select
    count(*) filter (is_new),
    count(*) filter (is_new and is_missing),
    count(*) filter (not is_new),
    count(*) filter (not is_new and is_missing)
from marked
