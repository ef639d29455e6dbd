-- Of the orders with several lines and a refund or discount, those that have one figure on every
-- line although it is no line's own amount, and those whose lines have different figures.
{% set gross = 'amount + discount' if figure == 'discount' else 'amount' %}
select count(*) filter (is_same and is_telling), count(*) filter (not is_same)
from (
    select
        min({{ figure }}) = max({{ figure }}) as is_same,
        -- Equal lines may well have equal figures, unless those are more than the lines cost.
        min({{ gross }}) < max({{ gross }}) or max({{ figure }}) > min({{ gross }}) as is_telling
    from lines
    where reason is null and {{ gross }} > 0 and order_key in (select order_key from lines where {{ figure }} > 0)
    group by customer, order_key, ordered_at::date
    having count(*) > 1 and max({{ figure }}) > 0
)
