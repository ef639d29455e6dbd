{# Expressions that read one cell. Each tries the cheap reading first, and DuckDB evaluates the
   rest only for the rows that need it. #}

{# A path that DuckDB will not take for a pattern. #}
{% macro file(path) -%}
{{ path.absolute() | string | replace('[', '[[]') | replace('*', '[*]') | replace('?', '[?]') | literal }}
{%- endmacro %}

{# Any column as trimmed text, null if empty. A whole float has no ".0". #}
{% macro text(column) -%}
{% set x = column.ref %}
{% if column.kind == 'text' %}
case when {{ x }} >= '!' and {{ x }} < '~' and unicode({{ x }}[-1]) between 33 and 126 then {{ x }}
else nullif(trim({{ x }}, e' \t\r\n' || chr(160) || chr(8239) || chr(12288)), '') end
{%- elif column.kind == 'float' %}
case when {{ x }} = trunc({{ x }}) then try_cast({{ x }} as hugeint)::varchar
when isfinite({{ x }}) then {{ x }}::varchar end
{%- elif column.kind == 'time' %}
replace({{ x }}::varchar, ' 00:00:00', '')
{%- else %}
{{ x }}::varchar
{%- endif %}
{%- endmacro %}

{# A column as it is handed on: in the type that its source gave it, or as text. #}
{% macro carried(column) -%}
{% if column.type %}
(case when not {{ is_empty(column) }} then {{ column.ref }} end)::{{ column.type }}
{%- else %}
{{ text(column) }}
{%- endif %}
{%- endmacro %}

{# Whether a cell is empty, or holds what R, pandas or a database writes for empty. #}
{% macro is_empty(column) -%}
{% if column.kind == 'text' %}
coalesce(is_missing({{ column.ref }}), true)
{%- elif column.kind == 'float' %}
coalesce(isnan({{ column.ref }}), true)
{%- else %}
({{ column.ref }} is null)
{%- endif %}
{%- endmacro %}

{# The caller's expression of a column, worked out once for the value that most rows have. #}
{% macro mostly(column, usual) -%}
{% if column in usual %}
{% set constant = {'ref': '(%s::varchar)' | format(usual[column] | literal), 'kind': 'text'} %}
case when {{ column.ref }} = {{ constant.ref }} then {{ caller(constant) }} else {{ caller(column) }} end
{%- else %}
{{ caller(column) }}
{%- endif %}
{%- endmacro %}

{# Whether a number is below zero, without parsing it. #}
{% macro is_negative(column) -%}
{% if column.kind == 'text' %}
({{ column.ref }} between '-' and '.' and regexp_matches({{ column.ref }}, '[1-9]'))
{%- else %}
({{ column.ref }} < 0)
{%- endif %}
{%- endmacro %}

{# A column of text as numbers. #}
{% macro parsed(x, notation) -%}
{% if notation.mark == '.' %}
    {% set cast = 'try_cast(%s as double)' %}
{% else %}
    {% set cast = "case when not contains(" ~ x ~ ", '.') then try_cast(" ~ ("replace(%s, ',', '.')" if notation.mark else '%s') ~ " as double) end" %}
{% endif %}
{% if notation.is_plain %}
{{ cast | format(x) }}
{%- else %}
coalesce(
    {{ cast | format(x) }},
    {{ cast | format('trim(' ~ x ~ ", '$€£ ')") }},
    try_cast(replace(regexp_replace(
        regexp_extract({{ x }}, {{ notation.pattern | literal }}, 1),
        '[^-+0-9eE{{ notation.mark }}]', '', 'g'
    ), ',', '.') as double)
    * if(regexp_matches({{ x }}, '^[^0-9]*[-−–(]|[0-9][^0-9,.]*([-−–]|C[Rr]\b)[^0-9]*$'), -1, 1),
    -- Japanese and Chinese keyboards type full-width digits.
    case when regexp_matches({{ x }}, '^[-－¥￥]*[０-９]') then try_cast(translate(
        {{ x }}, '０１２３４５６７８９－{{ '，,．.' if notation.mark == ',' else '．.，,' }}¥￥円元', '0123456789-..'
    ) as double) end
)
{%- endif %}
{%- endmacro %}

{% macro number(column, notations) -%}
{% if column.kind == 'text' %}
{{ parsed(column.ref, notations[column]) }}
{%- else %}
try_cast({{ column.ref }} as double)
{%- endif %}
{%- endmacro %}

{# A number as a time. The ranges of the forms do not overlap. #}
{% macro numeric_time(n) -%}
case
    when {{ n }} between 10000 and 79999
    then timestamp '1899-12-30' + to_seconds(round({{ n }} * 86400))
    when {{ n }} between 19e6 and 21e6 or {{ n }} between 19e10 and 21e10 or {{ n }} between 19e12 and 21e12
    then try_strptime(rpad({{ n }}::bigint::varchar, 14, '0'), '%Y%m%d%H%M%S')
    {% for power in (0, 3, 6, 9) %}
    when {{ n }} between 3e{{ 8 + power }} and 5e{{ 9 + power }}
    then make_timestamp(({{ n }} * 1e{{ 6 - power }})::bigint)
    {% endfor %}
end
{%- endmacro %}

{# A column as times on the clock that it was written by: a cast to timestamp drops the zone. #}
{% macro time(column, form) -%}
{% set x = column.ref %}
{% if column.kind == 'time' %}
{{ x }}
{%- elif form.is_iso %}
try_cast({{ x }} as timestamp)
{%- else %}
coalesce(
    {% if form.formats %}
    try_strptime(
        {{ x if column.kind == 'text' else text(column) }}, [{{ form.formats | map('literal') | join(', ') }}]
    )::timestamp,
    {% endif %}
    {% if column.kind == 'text' %}
    {# Outside a CASE, DuckDB would work out the repeated cast for every row. #}
    case when {{ x }} <> '' then coalesce(
        case when regexp_matches({{ x }}, '^\d{4}-\d\d-\d\d[^mM]*$') then try_cast({{ x }} as timestamp) end,
        {{ numeric_time('try_cast(replace(' ~ x ~ ", ',', '.') as double)") }},
        parse_date({{ x }}, {{ 'null' if form.day_first is none else form.day_first }})
    ) end
    {% else %}
    {{ numeric_time(x ~ '::double') }}
    {% endif %}
)
{%- endif %}
{%- endmacro %}

{# An id as spelled, but trimmed, an email in lower case, and null for a word that means "none". #}
{% macro id(column, is_float=false, usual='code') -%}
{% set x = column.ref %}
{% if column.kind == 'integer' %}
{{ x }}
{%- elif column.kind != 'text' %}
{{ text(column) }}
{%- else %}
case
    {% if is_float %}
    when (contains({{ x }}, '.0') or contains({{ x }}, ',0')) and regexp_full_match({{ x }}, '\s*-?\d+(\.0+|,00?)\s*') then split_part(replace(trim({{ x }}), ',', '.'), '.', 1)
    {% endif %}
    {% if usual == 'email' %}
    when {{ x }} >= 'A' and {{ x }} < '~' and contains({{ x }}, '@') and unicode({{ x }}[-1]) between 65 and 122 then lower({{ x }})
    {% elif usual == 'code' %}
    when {{ x }} >= '#' and {{ x }} < '~' and unicode({{ x }}[-1]) between 48 and 57 then {{ x }}
    {% endif %}
    when {{ x }} = '' then null
    when instr(ltrim({{ x }}), '@') > 1 then nfc_normalize(lower({{ text(column) }}))
    when not is_no_id({{ x }}) then nfc_normalize({{ text(column) }})
end
{%- endif %}
{%- endmacro %}

{# A customer's id, or null. Gives text, but for a column of integers. #}
{% macro customer_id(column, form) -%}
{% for _ in form.guests %}nullif({% endfor %}
{{ id(column, form.is_float, form.usual) }}
{% for guest in form.guests %}, {{ guest if column.kind == 'integer' else guest | literal }}){% endfor %}
{%- endmacro %}

{# A line's order id, or null. #}
{% macro order_id(format) -%}
{{ id(format.columns.order, format.order_form.is_float) if format.columns.order else 'null' }}
{%- endmacro %}

{# A column as the user's SQL sees it: as numbers, as times, or else as it is. #}
{% macro viewed(view) -%}
{% if view.notation %}
{{ parsed(view.column.ref, view.notation) }}
{%- elif view.form %}
{{ time(view.column, view.form) }}
{%- else %}
{{ text(view.column) if view.column.kind == 'text' else view.column.ref }}
{%- endif %}
{%- endmacro %}

{# A source with one more column, `_wanted`: the user's condition, which sees the user's names. #}
{% macro filtered(source, condition) -%}
{% if condition %}
(
    select columns('^_(c\d+|line|aside)$'), ({{ condition.text }})::boolean as _wanted
    from (
        select
            *,
            {% for reading in condition.readings %}
            {{ viewed(reading) }} as {{ reading.column.name | ident }},
            {% endfor %}
        from {{ source }}
    )
)
{%- else %}
(select *, true as _wanted from {{ source }})
{%- endif %}
{%- endmacro %}

{% macro because(reason) %}{{ reason | literal }}::reason{% endmacro %}
