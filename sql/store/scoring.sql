{#- A customer's segment as one expression. It repeats Model.place step for step, in the same order
    of arithmetic, so that it gives the stored labels exactly. -#}

{% macro number(value) %}{{ "%.16e" | format(value) }}{% endmacro %}

{% macro known(scale) %}
{% set value = "cast(%s as double precision)" | format(columns[scale.feature] | ident) %}
{% if scale.fill is none %}{{ value }}{% else -%}
case when abs({{ value }}) <= 1e308 then {{ value }} else {{ number(scale.fill) }} end
{%- endif %}
{% endmacro %}

{% macro scaled(scale) %}
{% set value = known(scale) %}
{% if scale.low is not none %}
{% set value = "least(greatest(%s, %s), %s)" | format(value, number(scale.low), number(scale.high)) %}
{% endif %}
{% if scale.log_offset is not none %}
{% set value = "ln(%s + %s)" | format(value, number(scale.log_offset)) %}
{% endif %}
({{ value }} - {{ number(scale.center) }}) * {{ number(scale.factor) }}
{%- endmacro %}

{% macro length(scales) %}
greatest(1e-300, sqrt(
{%- for scale in scales %}{{ " + " if not loop.first }}({{ scaled(scale) }}) * ({{ scaled(scale) }}){% endfor -%}
))
{%- endmacro %}

{% macro distance(scaling, center) %}
{% set divided = " / " ~ length(scaling.scales) if scaling.unit_length else "" %}
{% for scale in scaling.scales %}
{% set gap = "(%s%s - %s)" | format(scaled(scale), divided, number(center[loop.index0])) %}
{{ " + " if not loop.first }}{{ gap }} * {{ gap }}
{%- endfor %}
{% endmacro %}

{% macro segment(model) %}
{% set scales = model.scaling.scales %}
{% set has_nothing %}
{% for scale in scales if scale.meaning in must_be_positive %}{{ known(scale) }} <= 0 or {% endfor %}1 = 0
{%- endset %}
{% set is_complete %}
{% for scale in scales %}{{ " and " if not loop.first }}abs({{ known(scale) }}) <= 1e308{% endfor %}
{% endset %}
{% set distances %}
{% for center in model.centers %}
        {{ distance(model.scaling, center) }}{{ "," if not loop.last }}
{% endfor %}
{% endset %}
{% if portable %}
case
    when {{ has_nothing }} then 0
    when {{ is_complete }} then case least(
{{ distances }}    )
{% for center in model.centers %}
        when {{ distance(model.scaling, center) }} then {{ model.segment_ids[loop.index0] }}
{% endfor %}
    end
end
{% else %}
{# DuckDB shares repeated terms only outside CASE, so the guards stand beside the distances. #}
least(
    case when {{ has_nothing }} then 0 end,
    case when {{ is_complete }} then 1 end * list_extract(
        {{ model.segment_ids.tolist() }},
        list_position([{{ distances }}], least({{ distances }}))
    )
)
{% endif %}
{% endmacro %}

{% if None in models %}
{{ segment(models[None]) }}
{%- else %}
case
{% for market, model in models.items() %}
when "market" = {{ market | literal }} then {{ segment(model) }}
{% endfor %}
when "market" is not null then 0
end
{% endif %}
