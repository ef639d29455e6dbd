{#- A select list: a row as the XML of a sheet, and whether a text in it was cut short. The columns
    come by position, and after them the row's number. -#}

{% set row = "#%d" | format(kinds | length + 1) %}

{# Excel counts a character outside the basic plane, such as an emoji, as two. #}
{% macro excel_length(text) %}length(regexp_replace({{ text }}, '[\x{10000}-\x{10FFFF}]', '..', 'g')){% endmacro %}

{% macro is_long(text) %}
case when strlen({{ text }}) > {{ longest }} then {{ excel_length(text) }} > {{ longest }} else false end
{%- endmacro %}

{% macro shortened(text) %}
if({{ is_long(text) }}, left({{ text }}, if({{ excel_length(text) }} = length({{ text }}), {{ longest }}, {{ longest // 2 }})), {{ text }})
{%- endmacro %}

{# XML cannot hold control characters. Excel spells them _x001F_, so that spelling is escaped too. #}
{% macro escaped(text) %}
{% set controls = "'[\\x00-\\x08\\x0B-\\x1F\\x{FFFE}\\x{FFFF}]'" %}
list_reduce(
    list_prepend(
        replace(replace(replace(
            regexp_replace({{ shortened(text) }}, '_(x[0-9A-Fa-f]{4})', '_x005F_\1', 'g'),
            '&', '&amp;'), '<', '&lt;'), '>', '&gt;'),
        list_distinct(regexp_extract_all({{ text }}, {{ controls }}))
    ),
    lambda text, control: replace(text, control, printf('_x%04X_', unicode(control)))
)
{%- endmacro %}

{% macro text_cell(text) %}concat('" t="inlineStr"><is><t xml:space="preserve">', {{ text }}, '</t></is></c>'){% endmacro %}

{% macro value_cell(value, attribute="") %}concat('"{{ attribute }}><v>', {{ value }}, '</v></c>'){% endmacro %}

{% macro cell(value, kind) %}
{% if kind == "whole" %}
    {# Excel keeps 15 digits. #}
    when abs({{ value }}::double) < 1e15 then {{ value_cell(value) }}
    else {{ text_cell(value) }}
{% elif kind == "real" %}
    when isfinite({{ value }}) then {{ value_cell(value) }}
    else {{ value_cell("'#NUM!'", ' t="e"') }}
{% elif kind == "boolean" %}
    else {{ value_cell(value ~ "::integer", ' t="b"') }}
{% elif kind in styles %}
    {# Days from 1899-12-30, which holds only after the 29th of February that Excel gives 1900. #}
    when {{ value }}::date between '1900-03-01' and '9999-12-31'
        then {{ value_cell("25569 + epoch(%s::timestamp) / 86400" | format(value), ' s="%d"' | format(styles[kind])) }}
    else {{ text_cell(value) }}
{% else %}
    {% set text = value ~ "::varchar" %}
    when strlen({{ text }}) > {{ longest }} or regexp_matches({{ text }}, '[\x00-\x1F&<>\x{FFFE}\x{FFFF}]|_x')
        then {{ text_cell(escaped(text)) }}
    else {{ text_cell(text) }}
{% endif %}
{% endmacro %}

encode(concat(
    '<row r="', {{ row }}, '">',
{% for kind in kinds %}
    '<c r="{{ letters[loop.index0] }}', {{ row }},
    case when #{{ loop.index }} is null then '"/>' {{ cell("#%d" | format(loop.index), kind) }} end,
{% endfor %}
    '</row>'
)) as xml,
true in (false
{%- for kind in kinds %}{% if kind == "text" %}, {{ is_long("#%d::varchar" | format(loop.index)) }}{% endif %}{% endfor %}
) as is_cut
