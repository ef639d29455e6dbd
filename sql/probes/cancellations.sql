-- The fields of `status_signs.Cancellations`.
{% from 'staging/orders' import status_in %}
with days as (
    select
        customer,
        ordered_at::date as day,
        bool_and({{ status_in(suspects) }}) as is_marked,
        {{ 'max(cancelled_at)' if is_dated else 'null::timestamp' }} as ended_at
    from lines
    where reason is null and customer in (select customer from lines where {{ status_in(suspects) }})
    group by all
),

followed as (
    select *, lag(is_marked) over earlier as was_marked, lag(ended_at) over earlier as had_ended_at
    from days
    window earlier as (partition by customer order by day)
)

select count(was_marked), count(*) filter (was_marked), count(*) filter (ended_at = had_ended_at), median(ended_at::date - day)
from followed where is_marked
