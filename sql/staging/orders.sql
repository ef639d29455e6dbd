{# Expressions over the table `lines`. #}
{% from 'staging/cells' import is_empty, number %}

{# Whole units of money as an exact decimal of the currency. #}
{% macro money(units, lines) -%}
({{ units }})::{{ lines.decimal }} * 0.{{ '0' * (lines.format.digits - 1) }}1
{%- endmacro %}

{# A line's money, less what was refunded of it. #}
{% macro net(format) -%}
{{ 'amount - refunded' if format.has_refunds else 'amount' }}
{%- endmacro %}

{% macro status_in(statuses) -%}
{{ 'coalesce(status in (%s), false)' | format(statuses | map('literal') | join(', ')) if statuses else 'false' }}
{%- endmacro %}

{# Whether a line's status has one of some treatments, which are given by name. #}
{% macro treated(statuses, names) -%}
{{ status_in(statuses.having(*names.split())) }}
{%- endmacro %}

{# How far an order has come: 0 not paid, 1 counted, 2 cancelled, 3 refunded, 4 no order at all. #}
{% macro progress(statuses) -%}
case
    when {{ treated(statuses, 'FAILED UNPAID') }} then 0
    when {{ treated(statuses, 'CANCELLED') }} then 2
    when {{ treated(statuses, 'REFUNDED') }} then 3
    when {{ treated(statuses, 'REFUND SETTLEMENT NOT_A_SALE') }} then 4
    else 1
end
{%- endmacro %}

{# Whether a line lacks what may be written on its order's first line only. #}
{% macro is_blank(format) -%}
(customer is null{{ ' or status is null' if format.has_status }})
{%- endmacro %}

{% macro are_empty(columns) -%}
({% for column in columns %}{{ is_empty(column) }}{{ ' and ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# Whether a row of the source goes on with the order above it. #}
{% macro continues(blank, items) -%}
(_aside is null and {{ are_empty(blank) }} and not {{ are_empty(items) }})
{%- endmacro %}

{# What a line of `wide_lines` is worth by its quantity and price. #}
{% macro worth(value) -%}
(1::double{% for column in value.factors %} * {{ number(column, value.notations) }}{% endfor %})
{%- endmacro %}
