-- One row a customer who has any, with the columns that --keep and --describe-by name.
create or replace view customer_columns as
with
{% for column in format.carried.shown %}
{% set value = 'carried_%d' | format(loop.index0) %}
ranked_{{ loop.index0 }} as (
    {% if column in by_money %}
    select customer, {{ value }}, sum(total) as rank from shown
    {% if has_currencies %}
    join homes using (customer)
    {% endif %}
    where {{ value }} is not null {{ 'and coalesce(currency = home_currency, true)' if has_currencies }}
    group by all
    {% else %}
    select customer, {{ value }}, ordered_at as rank from shown where {{ value }} is not null
    {% endif %}
),

chosen_{{ loop.index0 }} as (
    select customer, max({{ value }}) as {{ value }} from ranked_{{ loop.index0 }}
    semi join (select customer, max(rank) as rank from ranked_{{ loop.index0 }} group by customer) using (customer, rank)
    group by customer
),

{% endfor %}
joined as (
    from {{ 'chosen_0' if format.carried.shown else '(select customer from shown limit 0)' }}
    {% for _ in format.carried.shown[1:] %}
    full join chosen_{{ loop.index }} using (customer)
    {% endfor %}
)

select * exclude (customer) from customer_ids join joined using (customer)
