-- One row a row of the source, with each column as text, an integer, a double or a timestamp.
{% from 'staging/cells' import because, text %}
{% from 'staging/row_rules' import non_data, slipped %}
{% macro cell(field, kind) -%}
{% set x = field.path | map('ident') | join('.') %}
{% if field.type == 'timestamp with time zone' %}
    {% set x = ('timezone(%s, %s)' | format(field.zone | literal, x)) if field.zone else 'make_timestamp(epoch_us(%s))' | format(x) %}
{% elif field.type == 'interval' %}
    {% set x = '(epoch(%s) / 86400)' | format(x) %}
{% elif field.ticks_a_day %}
    {% set x = '(%s / %d)' | format(x, field.ticks_a_day) %}
{% elif field.type in ('list', 'array') %}
    {% set x = 'to_json(%s)::varchar' | format(x) %}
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

{% if lookups %}
-- DuckDB takes a streamed file for a few dozen rows, and would hold it in memory to probe it.
set disabled_optimizers = 'build_side_probe_side';
{% endif %}

create or replace {{ 'table' if limit else 'view' }} {{ name }} as
{% if lookups %}
select columns('^_(c\d+|line|aside)$') from (
{% endif %}
{% macro line_number(place) -%}
{{ place * 2 ** bits }}::bigint + {{ parts[place].row or ('row_number() over () - 1' if is_numbered else 2 ** bits - 1) }}
{%- endmacro %}
{% for places in alike %}
{% set part, own = parts[places[0]], fields[places[0]] %}
{% set is_tidied = part.shape and part.row %}
(
    select
        {% for column in columns %}
        {{ cell(own[loop.index0], column.kind) }} as {{ column.ref }},
        {% endfor %}
        {{ '_line' if places[1:] else line_number(places[0]) }} as _line,
        {% if is_tidied %}
        coalesce(_aside, case when {{ slipped(part.shape, false) }} then {{ because(Reason.SLIPPED) }} end) as _aside
        {% elif part.shape %}
        {# A streamed row has no number to be listed by. Calling it slipped has the file staged. #}
        case
            when {{ slipped(part.shape, true) }} or {{ non_data(part, patterns, Reason) }} is not null
            then {{ because(Reason.SLIPPED) }}
        end as _aside
        {% elif part.has_reasons %}
        _aside
        {% elif part.is_broken %}
        case when {{ part.is_broken }} then {{ because(Reason.SLIPPED) }} end as _aside
        {% else %}
        null::reason as _aside
        {% endif %}
    {% if places[1:] %}
    from (
        {% for place in places %}
        (select *, {{ line_number(place) }} as _line from {{ parts[place].relation }} {{ 'limit %d' | format(limit) if limit }})
        {{ 'union all' if not loop.last }}
        {% endfor %}
    )
    {% else %}
    from {{ part.relation }} as part
    {% endif %}
    {% if is_tidied %}
    where part._aside is distinct from {{ because(Reason.EMPTY) }}
    {% endif %}
    {% if limit and not places[1:] %}
    limit {{ limit }}
    {% endif %}
)
{{ 'union all' if not loop.last }}
{% endfor %}
{% if lookups %}
)
{% for lookup in lookups %}
left join {{ lookup.relation }} on {{ lookup.key }} = {{ lookup.relation }}._key
{% endfor %}
{{ 'order by _line' if limit }}
{% endif %}
