-- One row a customer who has lines in the window, with the measures that are taken over lines.
select
    customer_id,
    {% for aggregate in aggregates %}
    {{ aggregate }} as measure_{{ loop.index0 }},
    {% endfor %}
from (
    select
        *,
        {% for name, expression in derived.items() %}
        {{ expression }} as {{ name }},
        {% endfor %}
    from order_lines
    where date >= {{ window_start | literal }}::date
        {% if step > 1 %}
        -- By the high bits, because Dask's shares divide the customers by the low ones.
        and (hash(customer_id) >> 32) % {{ step }} = 0
        {% endif %}
) as order_lines
group by customer_id
{{ 'limit 0' if is_trial }}
