-- The first lines of a streamed source that are left out for each reason. Only one thread can
-- number rows, so each scan stops once it has enough.
{% from 'staging/cells' import because, parcel_key %}
create or replace table first_left_out as
select key, min(line) as line from (
    {% for why, rows in wanted.items() %}
    (
        select key, line from (select {{ parcel_key(lines, Reason.FILTERED) }} as key, line from numbered_lines)
        -- Unlike a plain IN, this cannot be planned as a join that reads the whole file first.
        where (key in (select key from left_out where why = {{ because(why) }})) is true
        limit {{ rows }}
    )
    {{ 'union all' if not loop.last }}
    {% endfor %}
)
group by key
