{#- The end of a dbt model. It follows a step `features`, whose is_clustered is 1 or 0. -#}
{% set shown = ["customer_id"] + (["market"] if per else []) + features | list %}
scored as (
    select
        {{ shown | join(", ") }},
        case when is_clustered = 1 then coalesce({{ segment_id }}, 0) else 0 end as segment_id
    from features
)

select
    {{ shown | join(", ") }},
    segment_id,
    case segment_id
    {% for id, name in names.items() %}
        when {{ id }} then {{ name | literal }}
    {% endfor %}
    end as segment_name
from scored
