-- One row a line of an order in which some row is repeated: which copy of how many it is, and
-- how many `times` the whole order is there.
{% from 'staging/orders' import progress %}
create or replace table copies as
with keyed as (
    select
        position, {{ 'position_in_source' if share else 'position' }} as place, customer, ordered_at, amount, content, message, clock,
        hash(key_of(customer), order_key, ordered_at::date) as order_day,
        {{ progress(statuses) }} as progress,
        {{ 'refunded' if format.has_refunds else 0 }} as refunded
    from wide_lines where reason is null and amount <> 0
),

suspects as (
    select
        *,
        min((ordered_at, clock)) over whole <> max((ordered_at, clock)) over whole as has_times,
        max(place) over whole - min(place) over whole > 2 * count(*) over whole as is_apart
    from keyed
    where order_day in (select order_day from keyed group by order_day, amount, content having count(*) > 1)
    window whole as (partition by order_day)
),

numbered as (
    select
        *,
        hash(amount, content, progress = 4, if(has_times or is_apart, 0, message)) as row_key,
        count(*) over (partition by order_day, row_key) as count,
        -- The copy to keep comes first: the one that knows most of what became of the order.
        row_number() over (partition by order_day, row_key order by progress desc, refunded desc, ordered_at, position) as copy
    from suspects
),

orders as (
    select
        order_day,
        list_reduce(list(distinct count), lambda a, b: gcd(a, b)) as times,
        max(count) as most,
        case
            when min(progress) <> max(progress) then 'changed'
            when any_value(has_times) then 'retimed'
            when min(row_key) = max(row_key) then 'single'
            when count(distinct row_key) >= 5 then 'long'
            else 'mixed'
        end as kind,
        sum(amount) as total
    from numbered group by order_day
)

select position, order_day, ordered_at::date as day, count, copy, times, kind, total
from numbered join orders using (order_day)
where most > 1;

create or replace table copied_orders as select distinct order_day, day, times, kind, total from copies
