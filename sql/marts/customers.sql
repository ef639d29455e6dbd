-- One row a customer, by id: their number, the roster's other three columns, the measures, then the carried columns.
with dated_orders as (
    select
        *,
        if(date >= $window_start, amount, 0) as spent,
        if(date >= $window_start, returned, 0) as given_back,
        is_purchase and date >= $window_start as is_counted,
        if(is_purchase, $as_of - date::date, null)::integer as days_ago
    from orders
),

summed as (
    select
        customer_number,
        any_value(market) as market,
        sum(spent)::double as money,
        case
            when min(days_ago) is null then 'no purchase'
            when count(*) filter (is_counted) = 0 then 'inactive'
            when sum(spent) <= 0 then 'net spending not above zero'
        end as reason,
        {% for measure in measures %}
        ({{ measure.sql }})::double as {{ measure.name | ident }},
        {% endfor %}
    from dated_orders
    group by customer_number
)

select *
from summed
{% if has_carried %}
left join customer_columns using (customer_number)
{% endif %}
order by customer_number
