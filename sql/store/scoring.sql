{#- A customer's segment as one expression. It repeats Model.place, and up to 16 features in the
    same order of arithmetic, so that even a customer on a border gets the stored label. -#}

{% macro number(value) %}{{ "%.16e" | format(value) }}{% endmacro %}

{% macro known(scale) %}
{% set value = columns[scale.feature] %}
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

{# In groups, because a parser's time and stack grow with the depth of an expression. #}
{% macro joined(terms, operator) %}
{% for group in terms | batch(16) %}{{ operator if not loop.first }}({{ group | join(operator) }}){% endfor %}
{% endmacro %}

{% macro distance(scaling, center) %}
{% set terms, squares = [], [] %}
{% for scale in scaling.scales %}
{% set value, middle = scaled(scale), number(center[loop.index0]) %}
{% if scaling.unit_length %}
{% do terms.append("%s * %s" | format(value, middle)) %}
{% do squares.append("(%s) * (%s)" | format(value, value)) %}
{% else %}
{% do terms.append("(%s - %s) * (%s - %s)" | format(value, middle, value, middle)) %}
{% endif %}
{% endfor %}
{% if scaling.unit_length %}
{{ to_direction(center, joined(terms, " + "), joined(squares, " + ")) }}
{%- else %}
{{ joined(terms, " + ") }}
{%- endif %}
{% endmacro %}

{# The squared distance of x / |x| from a centre, less the part that all centres share. #}
{% macro to_direction(center, product, square) %}
{{ number(center.dot(center)) }} - 2 * ({{ product }}) / greatest(1e-300, sqrt({{ square }}))
{%- endmacro %}

{% macro list_distance(scaling, center) %}
{% set x, c = '"scaled row"', "'%s'::double[]" | format(center.tolist()) %}
{% if scaling.unit_length %}
{{ to_direction(center, "list_dot_product(%s, %s)" | format(x, c), "list_dot_product(%s, %s)" | format(x, x)) }}
{%- else %}
list_distance({{ x }}, {{ c }})
{%- endif %}
{% endmacro %}

{% macro segment(model) %}
{% set scales = model.scaling.scales %}
{% set has_nothing %}
{% for scale in scales if scale.meaning in must_be_positive %}{{ known(scale) }} <= 0 or {% endfor %}1 = 0
{%- endset %}
{% set finite = [] %}
{% for scale in scales %}{% do finite.append("abs(%s) <= 1e308" | format(known(scale))) %}{% endfor %}
{% set is_complete = joined(finite, " and ") %}
{# Spelled out, each feature is scaled again for each centre. A list is slower, but stays short. #}
{% set as_list = not portable and scales | length * model.k > most_terms %}
{% set distances %}
{% for center in model.centers %}
        {{ (list_distance if as_list else distance)(model.scaling, center) }}{{ "," if not loop.last }}
{% endfor %}
{% endset %}
{% if portable %}
case
    when {{ has_nothing }} then 0
{% if model.k == 1 %}
    when {{ is_complete }} then {{ model.segment_ids[0] }}
{% else %}
    when {{ is_complete }} then case least(
{{ distances }}    )
{% for center in model.centers %}
        when {{ distance(model.scaling, center) }} then {{ model.segment_ids[loop.index0] }}
{% endfor %}
    end
{% endif %}
end
{% else %}
{% set nearest %}
list_extract({{ model.segment_ids.tolist() }}, list_position([{{ distances }}], least({{ distances }})))
{%- endset %}
{# DuckDB shares repeated terms only outside CASE, so the guards stand beside the distances. #}
least(
    case when {{ has_nothing }} then 0 end,
    case when {{ is_complete }} then 1 end *
{% if as_list %}
    (select {{ nearest }} from (select [
{% for scale in scales %}
        coalesce({{ scaled(scale) }}, 0){{ "," if not loop.last }}
{% endfor %}
    ] as "scaled row"))
{% else %}
    {{ nearest }}
{% endif %}
)
{% endif %}
{% endmacro %}

{% if None in models %}
{{ segment(models[None]) }}
{%- else %}
case
{% for market, model in models.items() %}
when market = {{ market | literal }} then {{ segment(model) }}
{% endfor %}
when market is not null then 0
end
{% endif %}
