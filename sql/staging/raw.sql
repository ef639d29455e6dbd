-- One row a row of the source, with each column as text, an integer, a double or a timestamp.
{% from 'staging/cells' import text %}
{% macro cell(field, kind) -%}
{% set x = field.path | map('ident') | join('.') %}
{% if field.type == 'timestamp with time zone' %}
    {% set x = ('timezone(%s, %s)' | format(field.zone | literal, x)) if field.zone else 'make_timestamp(epoch_us(%s))' | format(x) %}
{% elif field.kind == 'time' %}
    {% set x = 'try_cast(%s as timestamp)' | format(x) %}
{% elif field.type == 'float' %}
    {# The nearest double to a float's 1.1 is 1.100000023841858. #}
    {% set x = x ~ '::varchar::double' %}
{% elif field.kind == 'float' or kind == 'float' %}
    {% set x = x ~ '::double' %}
{% elif field.kind == 'text' %}
    {% set x = x ~ '::varchar' %}
{% endif %}
{{ text({'ref': x, 'kind': field.kind}) if kind == 'text' and field.kind != 'text' else x }}
{%- endmacro %}

{% macro slipped(shape, is_streamed) -%}
false
{% if shape.required is not none %} or f{{ shape.required }} is null{% endif %}
{% for i in shape.spare %} or (f{{ i }} <> '' and trim(f{{ i }}) <> ''){% endfor %}
{% if shape.overflow in shape.spare %} or (f{{ shape.overflow }} is not null and f{{ shape.overflow - 1 }} <> ''){% endif %}
{% if shape.last is not none %}
    or case when f{{ shape.last }} <> '' then (
    {% if is_streamed and shape.overflow %}
    {# Strict reading hides an empty field too many. The tail of 1,234.50 here has the file loaded. #}
    regexp_full_match(f{{ shape.last }}, '\d{2,3}(\.\d+)?') or
    {% endif %}
    {% for i in shape.numeric %}
    regexp_matches(f{{ i }}, '^ \pL|\pL{5}') and not is_no_id(f{{ i }}) and not contains(f{{ i }}, '#')
    {{ 'or' if not loop.last }}
    {% endfor %}
) end
{% endif %}
{%- endmacro %}

create or replace {{ 'table' if limit else 'view' }} {{ name }} as
{% for part in parts %}
{% set own = fields[loop.index0] %}
{% set is_tidied = part.shape and part.row %}
(
    select
        {% for column in columns %}
        {{ cell(own[loop.index0], column.kind) }} as {{ column.ref }},
        {% endfor %}
        {{ loop.index0 * 2 ** bits }}::bigint + {{ part.row or (2 ** bits - 1 if name == 'raw' else 'row_number() over () - 1') }} as _line,
        {% if part.shape %}
        coalesce(
            {{ '_aside,' if is_tidied }}
            case when {{ slipped(part.shape, part.load) }} then {{ Reason.SLIPPED | literal }}::reason end
        ) as _aside
        {% elif part.is_broken %}
        case when {{ part.is_broken }} then {{ Reason.SLIPPED | literal }}::reason end as _aside
        {% else %}
        null::reason as _aside
        {% endif %}
    from {{ part.relation }} as part
    {% if is_tidied %}
    where part._aside is distinct from {{ Reason.EMPTY | literal }}::reason
    {% endif %}
    {% if limit %}
    limit {{ limit }}
    {% endif %}
)
{{ 'union all' if not loop.last }}
{% endfor %}
