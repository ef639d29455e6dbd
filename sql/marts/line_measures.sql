-- One row a customer who has lines in the window, with the measures that are taken over lines.
with measured as (
    select
        "#customer" as customer,
        {% for aggregate in aggregates %}
        {{ aggregate }} as measure_{{ loop.index0 }},
        {% endfor %}
    from (
        select
            *,
            {% for name, expression in derived.items() %}
            {{ expression }} as {{ name }},
            {% endfor %}
        from placed_lines
        where date >= {{ window_start | literal }}::date
            {% if step > 1 %}
            and hash(customer_id) % {{ step }}::ubigint = 0
            {% endif %}
    ) as order_lines
    group by "#customer"
    {{ 'limit 0' if is_trial }}
)

select customer_number, measured.* exclude (customer) from measured join customer_ids using (customer)
