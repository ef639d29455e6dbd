-- Leaves an order's refund or discount on its largest line only. Unless the source is known to
-- repeat such figures, one must be more than a line cost to be taken for the order's.
{% set gross = 'amount + discount' if figure == 'discount' else 'amount' %}
update lines set {{ figure }} = 0 {{ ', amount = amount + discount' if figure == 'discount' }}
where rowid in (
    select rowid from lines
    where reason is null and {{ gross }} > 0 and order_key in (select order_key from lines where {{ figure }} > 0)
    window whole as (partition by customer, order_key, ordered_at::date)
    qualify min({{ figure }}) over whole = max({{ figure }}) over whole
        and {{ figure }} > {{ 0 if is_of_order else 'min(%s) over whole' | format(gross) }}
        and row_number() over (whole order by amount desc, rowid) > 1
)
