-- For each way to work out a line's value, how many orders' lines add up to their total that way.
with orders as (
    select
        any_value({{ total.ref }}) as total,
        {% for weight in weights %}sum({{ weight }}) as sum_{{ loop.index }}, {% endfor %}

    from raw join (select rowid as position, order_line from {{ joined }}) on position = _line % {{ 2 ** bits }}
    where _aside is null
    group by order_line
)

select {% for _ in weights %}count(*) filter (abs(total - sum_{{ loop.index }}) < 0.02), {% endfor %}

from orders
