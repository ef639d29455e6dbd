{# Whole units of money as an exact decimal of the currency. #}
{% macro money(units, lines) -%}
({{ units }})::{{ lines.decimal }} * 0.{{ '0' * (lines.digits - 1) }}1
{%- endmacro %}
