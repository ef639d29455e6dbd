{#- A dbt model from a table of order lines, in SQL that sqlglot can translate for any database.
    It follows the reader's rules for orders, statuses and refunds, and marts/customers.sql. -#}
{% set an_order = "customer_id, order_key" %}
{% set in_window = "days_ago < %d" | format(window_days) if window_days else "days_ago >= 0" %}
{% set by_lines = features.values() | selectattr("over", "==", "order_lines") | list %}
{% macro has_status(effect) %}
{% if effect in statuses %}status in ({{ statuses[effect] | map("literal") | join(", ") }}){% else %}1 = 0{% endif %}
{% endmacro %}
{% set money = roles.get("amount") or "%s * %s" | format("cast(%s as double)" | format(roles.quantity), roles.price) %}

/* One row an order line. Money is in millionths, so that sums are exact. */
with source_lines as (
    select
        {{ "lower(trim(%s))" | format(roles.customer) if has_emails else roles.customer }} as customer_id,
        {{ roles.get("order") or "cast(null as integer)" }} as order_id,
        {{ roles.get("date") or "cast('2000-01-01' as date)" }} as ordered_at,
        /* Lines with no order id are one order if they share a time. */
        coalesce(
            cast({{ roles.get("order") or "null" }} as varchar),
            cast({{ roles.get("date") or "row_number() over (order by %s)" | format(roles.customer) }} as varchar)
        ) as order_key,
        {{ "lower(trim(%s))" | format(roles.status) if statuses else "cast(null as varchar)" }} as status,
        {{ "nullif(trim(cast(%s as varchar)), '')" | format(per) if per else "cast(null as varchar)" }} as market,
        {% for name, alias in line_columns.items() %}
        {{ name }} as {{ alias }},
        {% endfor %}
        cast(round(cast({{ money }} as double) * {{ units }}, 0) as bigint) as given_units
    from {{ source }}
    where nullif(trim(cast({{ roles.customer }} as varchar)), '') is not null
        {% if roles.get("date") %}
        and cast({{ roles.date }} as date) <= current_date
        {% endif %}
        {% if condition %}
        and ({{ condition }})
        {% endif %}
),

/* Recency counts up to the last order, or to the run's date if that is later. */
latest as (
    select cast(greatest(max(cast(ordered_at as date)), cast('{{ as_of or "2000-01-01" }}' as date)) as date) as as_of
    from source_lines
),

{% if statuses or repeats_totals %}
marked_lines as (
    select
        source_lines.*,
        {% if repeats_totals %}
        row_number() over (partition by {{ an_order }}, given_units order by ordered_at) as repetition,
        {% endif %}
        max(case when given_units < 0 or {{ has_status("refund") }} then 1 else 0 end) over (partition by {{ an_order }}) as has_refund,
        max(case when {{ has_status("void") }} or {{ has_status("refund") }} or given_units <= 0 then 0 else 1 end) over (partition by {{ an_order }}) as has_sale,
        max(case when {{ has_status("void") }} and given_units > 0 then 1 else 0 end) over (partition by {{ an_order }}) as has_void
    from source_lines
),

{% endif %}
/* A line that does not count has no units. Its customer is known all the same. */
counted_lines as (
    select
        {{ an_order }}, order_id, ordered_at, market, as_of,
        {% for alias in line_columns.values() %}
        {{ alias }},
        {% endfor %}
        date_diff('day', cast(ordered_at as date), as_of) as days_ago,
        {% if statuses or repeats_totals %}
        case
            {% if repeats_totals %}
            when repetition > 1 then null
            {% endif %}
            when given_units < 0 and has_sale = 1 and has_void = 0 then given_units
            when {{ has_status("void") }} then null
            when (given_units < 0 or {{ has_status("refund") }}) and has_sale = 0 and has_void = 1 then null
            when {{ has_status("refund") }} then -abs(given_units)
            when {{ has_status("refunded") }} and has_refund = 0 then 0
            else given_units
        end as units,
        case
            when {{ has_status("cancelled") }} or {{ has_status("refunded") }} then (1 - has_refund) * given_units
            else 0
        end as taken_off
    from marked_lines
        {% else %}
        given_units as units,
        0 as taken_off
    from source_lines
        {% endif %}
    cross join latest
),

/* One row an order on one day. */
order_days as (
    select
        {{ an_order }}, days_ago,
        min(ordered_at) as ordered_at,
        max(market) as market,
        coalesce(sum(units), 0) as total,
        case when coalesce(sum(units), 0) = 0 then sum(taken_off) else abs(sum(units)) end as worth
    from counted_lines
    group by {{ an_order }}, days_ago
),

/* A refund under its sale's order id settles that order. Any other is still open. */
netted as (
    select
        order_days.*,
        sum(total) over (partition by {{ an_order }}) as net,
        max(case when total > 0 then days_ago end) over (partition by {{ an_order }}) as first_sale,
        case
            when min(total) over (partition by {{ an_order }}) >= 0 then 1
            when max(total) over (partition by {{ an_order }}) <= 0 then 1
            else 0
        end as is_open
    from order_days
),

/* An open refund reverses the latest earlier sale of its exact total, as brackets are paired. */
nested as (
    select
        netted.*,
        sum(case when total < 0 then -1 else 1 end) over (
            partition by customer_id, is_open, worth
            order by ordered_at, total desc, order_key rows between unbounded preceding and current row
        ) + case when total < 0 then 1 else 0 end as nesting
    from netted
),

paired as (
    select
        nested.*,
        lead(total) over (
            partition by customer_id, is_open, worth, nesting
            order by ordered_at, total desc, order_key
        ) as next_total,
        lag(total) over (
            partition by customer_id, is_open, worth, nesting
            order by ordered_at, total desc, order_key
        ) as last_total
    from nested
),

purchases as (
    select
        {{ an_order }}, ordered_at, days_ago, market,
        /* The refund of an order that was taken off already is not taken off again. */
        case when paired.total < 0 and is_open = 1 and last_total = 0 then 0 else total end as total,
        case when paired.total < 0 and is_open = 1 and last_total = 0 then 1 else 0 end as is_void,
        case
            when paired.total > 0 and net > 0 and days_ago = first_sale and (is_open = 0 or next_total is null) then 1
            else 0
        end as is_purchase
    from paired
),

dated_orders as (
    select
        customer_id,
        {% if per %}
        /* The market of the latest purchase that names one. */
        first_value(purchases.market) over (
            partition by customer_id
            order by case when purchases.market is null then 1 else 0 end, is_purchase desc, ordered_at desc, purchases.market desc
            rows between unbounded preceding and current row
        ) as market,
        {% endif %}
        case when {{ in_window }} then total else 0 end as spent,
        case when {{ in_window }} and total < 0 then -total else 0 end as given_back,
        case when {{ in_window }} then is_purchase else 0 end as is_counted,
        case when is_purchase = 1 then days_ago end as days_ago
    from purchases
),

over_orders as (
    select
        customer_id,
        {% if per %}
        coalesce(max(market), {{ no_market | literal }}) as market,
        {% endif %}
        {% for name, feature in features.items() if feature.over == "orders" %}
        {{ feature.text }} as {{ name }},
        {% endfor %}
        case when max(is_counted) = 1 and sum(spent) > 0 then 1 else 0 end as is_clustered
    from dated_orders
    group by customer_id
),

{% if by_lines %}
over_lines as (
    select
        {% for name, feature in features.items() if feature.over == "order_lines" %}
        {{ feature.text }} as {{ name }},
        {% endfor %}
        customer_id
    from counted_lines
    where units is not null and {{ in_window }}
        {% if statuses %}
        and not exists (
            select 1 from purchases
            where is_void = 1
                and purchases.customer_id = counted_lines.customer_id
                and purchases.order_key = counted_lines.order_key
        )
        {% endif %}
    group by customer_id
),

{% endif %}
features as (
    select
        {% for name, feature in features.items() if feature.over == "order_lines" %}
        over_lines.{{ name }},
        {% endfor %}
        over_orders.*
    from over_orders
    {% if by_lines %}
    left join over_lines on over_lines.customer_id = over_orders.customer_id
    {% endif %}
),

{% include "warehouse/scored" %}
