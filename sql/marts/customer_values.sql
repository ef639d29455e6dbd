-- One row a customer and a value that one of these columns has in their lines.
-- `roster` has each customer's place in the run.
with by_value as (
    select
        customer_id,
        {% for column in columns %}
        {{ column | ident }} as value_{{ loop.index0 }},
        grouping({{ column | ident }}) = 0 as is_of_{{ loop.index0 }},
        {% endfor %}
        sum(amount)::double as revenue,
        bool_or(amount > 0) as has_bought
    from order_lines
    where date >= $window_start
        {% if parts > 1 %}
        -- By the high bits, because Dask's shares divide the customers by the low ones.
        and (hash(customer_id) >> 32) % {{ parts }} = {{ part }}
        {% endif %}
    group by grouping sets (
        {% for column in columns %}
        (customer_id, {{ column | ident }}){{ ',' if not loop.last }}
        {% endfor %}
    )
)

select roster.place, by_value.* exclude (customer_id)
from by_value
join roster using (customer_id);
