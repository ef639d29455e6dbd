-- One row a customer, by id: the roster's four columns, the measures, then the carried columns.
{% set unit = '1e%d' | format(lines.digits) %}
with summed as (
    select
        customer,
        sum(spent) as units,
        count({{ 'if(bought_on >= %s, 1, null)' | format(start | literal) if start else 'bought_on' }}) as purchases,
        min(bought_on) as first_at,
        max(bought_on) as last_at
    from (select *, if(is_purchase, ordered_at::date, null) as bought_on from purchases)
    {% if has_currencies %}
    join homes using (customer)
    where coalesce(currency = home_currency, true)
    {% endif %}
    group by customer
),

{% for column in lines.carried.shown %}
{% set value = 'carried_%d' | format(loop.index0) %}
ranked_{{ loop.index0 }} as (
    {% if column in by_money %}
    select customer, {{ value }}, sum(total) as rank from seen
    {% if has_currencies %}
    join homes using (customer)
    {% endif %}
    where {{ value }} is not null {{ 'and coalesce(currency = home_currency, true)' if has_currencies }}
    group by all
    {% else %}
    select customer, {{ value }}, last_at as rank from seen where {{ value }} is not null
    {% endif %}
),

chosen_{{ loop.index0 }} as (
    select customer, max({{ value }}) as {{ value }} from ranked_{{ loop.index0 }}
    semi join (select customer, max(rank) as rank from ranked_{{ loop.index0 }} group by customer) using (customer, rank)
    group by customer
),

{% endfor %}
sorted as (
    select *, customer::varchar as customer_id
    from summed
    {% if lines.carried.market %}
    join homes using (customer)
    {% endif %}
    {% for _ in lines.carried.shown %}
    left join chosen_{{ loop.index0 }} using (customer)
    {% endfor %}
)

select
    customer_id,
    {{ 'home' if lines.carried.market else 'null::varchar' }} as market,
    units::double / {{ unit }} as money,
    case
        when last_at is null then 'no purchase'
        when purchases = 0 then 'inactive'
        when units <= 0 then 'net spending not above zero'
    end as reason,
    money as spending,
    purchases::double as frequency,
    {% if lines.columns.date %}
    ({{ (end or '2000-01-01') | literal }}::date - last_at)::double as recency,
    ({{ (end or '2000-01-01') | literal }}::date - first_at)::double as tenure,
    {% endif %}
    money / nullif(purchases, 0) as order_value,
    {% for _ in lines.carried.shown %}
    carried_{{ loop.index0 }},
    {% endfor %}
from sorted
order by customer_id
