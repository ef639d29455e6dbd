{#- A dbt model from a table with one row a customer. sqlglot translates it. -#}
with features as (
    select
        {{ roles.customer }} as customer_id,
        {% if per %}
        coalesce(nullif(trim(cast({{ per }} as varchar)), ''), {{ no_market | literal }}) as market,
        {% endif %}
        {% for name, feature in features.items() %}
        {{ feature.text }} as {{ name }},
        {% endfor %}
        1 as is_clustered
    from {{ source }}
    where {{ roles.customer }} is not null{{ " and (%s)" | format(condition) if condition }}
),

{% include "warehouse/scored" %}
