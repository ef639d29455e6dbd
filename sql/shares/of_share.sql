{# What a worker adds to a query of `parsed_lines`: whose each line is, and which it parses. #}
{% macro share_column(share) -%}
{% if share %}
-- Samples of the customers go by the low bits. A guest's line stays with its order's others.
((if(customer is null, order_key, hash(customer)) >> 48::ubigint)::integer % {{ share.count }})::smallint as share
{% endif %}
{%- endmacro %}

{% macro own_rows(share) -%}
{{ 'where line >= %d and line < %d' | format(share.stretch.start, share.stretch.stop) if share }}
{%- endmacro %}
