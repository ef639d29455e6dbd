{# The rules for single rows of a text file or sheet, whether it is streamed or staged. Its cells
   are f0, f1... and an empty one may be '' or null. #}
{% from 'staging/cells' import because %}

{% macro cells(positions, mark='') -%}
concat({% for i in positions %}f{{ i }}, '{{ mark }}', {% endfor %}'')
{%- endmacro %}

{# Why a row holds no data: it is empty, or a header, title or subtotal. Null for any other row. #}
{% macro non_data(part, patterns, Reason) -%}
{% set shape, width = part.shape, part.header | length %}
{% set table = range(width) | reject('in', shape.beside) | list %}
{% set first = table[:patterns.label_columns] %}
{# A streamed row is judged on its first cells. If they are blank, the file is staged. #}
{% set judged = table + shape.spare | list if part.row else first %}
{% set is_blank %}regexp_full_match({{ cells(judged) }}, {{ patterns.blank | literal }}){% endset %}
{% set dense = shape.dense | select('in', first) | list %}
{% set names = part.header[:3] | select | list %}
case
    {# Only for speed: no rule below holds for a full row that starts with most letters or digits. #}
    {% if dense and names and not shape.items %}
    when {% for i in dense %}f{{ i }} >= '0'{{ ' and ' if not loop.last }}{% endfor %}

        and (f0 >= '0' and f0 < ':' or f0 >= 'A' and f0 < 'Su' or f0 >= 'a' and f0 < '{')
        and not contains(f{{ part.header.index(names[0]) }}, {{ names[0] | literal }})
    then null
    {% endif %}
    when true
        {% for name in names %}
        {% set cell = 'f%d' | format(part.header.index(name)) %}
        and contains({{ cell }}, {{ name | literal }}) and trim({{ cell }}, ' ' || chr(65279)) = {{ name | literal }}
        {% else %}
        and false
        {% endfor %}
    then {{ because(Reason.NOT_DATA) }}
    when starts_with(f0, 'Total for ') or starts_with(f0, 'Subtotal') then {{ because(Reason.NOT_DATA) }}
    {% for i in shape.items %}
    when strlen(f{{ i }}) < 16 and regexp_full_match(f{{ i }}, {{ ('(?i)' ~ patterns.total) | literal }})
    then {{ because(Reason.NOT_DATA) }}
    {% endfor %}
    {# A subtotal or title leaves a cell empty that most rows fill. #}
    when false {% for i in dense %} or f{{ i }} is null or f{{ i }} < '.' and trim(f{{ i }}, ' -') = ''{% endfor %}

    then case
        when {{ is_blank }} then {{ because(Reason.EMPTY) }}
        {% if shape.titles %}
        when trim(f0) in ({{ shape.titles | map('literal') | join(', ') }}) then {{ because(Reason.NOT_DATA) }}
        {% endif %}
        when regexp_matches({{ cells(first, '¦') }}, {{ patterns.subtotal | literal }}) then {{ because(Reason.NOT_DATA) }}
    end
    when f0 >= 'A' and f0 < '[' or f0 >= '0' and f0 < ':' or f0 >= 'a' and f0 < '{' then null
    when {{ is_blank }} then {{ because(Reason.EMPTY) }}
end
{%- endmacro %}

{# Whether a row's values are in the wrong columns. #}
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
