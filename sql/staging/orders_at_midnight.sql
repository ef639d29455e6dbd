-- An order that goes on for minutes past midnight stays in the day on which it began.
{% set clock, minute = 'epoch_us(ordered_at) % 86400000000', 60000000 %}
update lines set ordered_at = ordered_at::date - interval 1 microsecond
where rowid in (
    with near as materialized (
        select rowid as position, hash(key_of(customer), order_key) as id, ordered_at::date as day, {{ clock }} as clock
        from lines
        where (epoch_us(ordered_at) + {{ 30 * minute }}) % 86400000000 < {{ 60 * minute }} and {{ clock }} > 0
            and reason is null and has_order_id and amount > 0
    )

    select position from near
    where clock < {{ 30 * minute }} and (id, day - 1) in (select (id, day) from near where clock > {{ 30 * minute }})
)
