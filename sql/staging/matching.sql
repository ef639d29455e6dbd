{# Pairs each refund with the latest earlier event of the same money that has no refund yet, as
   brackets are paired. Follows a CTE `events` with customer, currency, order_key, ordered_at,
   money, and step: 1, or -1 for a refund. Of events at one time, refunds come last. #}
{% macro pairs(tie_break='0') -%}
depths as (
    select
        *,
        sum(step) over (
            partition by hash(key_of(customer), currency, money) order by ordered_at, step desc, {{ tie_break }}, order_key
            rows unbounded preceding
        ) + (step < 0)::integer as depth
    from events
),

-- At one depth, events and refunds alternate.
pairs as (
    select *, lead(order_key) over (
        partition by hash(key_of(customer), currency, money), depth order by ordered_at, step desc, {{ tie_break }}, order_key
    ) as refund_key
    from depths
    qualify step > 0 and refund_key is not null
)
{%- endmacro %}
