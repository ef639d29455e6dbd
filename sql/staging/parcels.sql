-- One row the lines of an order that agree in everything that is kept of them. Its types are
-- narrow because the time goes with the bytes.
{% set refunds = lines.columns.refunded %}
{% set keys = ['reason']
    + (['status'] if lines.has_status else [])
    + (['currency'] if lines.has_currency else [])
    + (['market'] if lines.carried.market else []) %}
{% macro own(value, otherwise='null') -%}
{{ 'if(is_foreign, %s, %s)' | format(otherwise, value) if grain.share else value }}
{%- endmacro %}
drop table if exists parcels;

create table parcels as
select
    {{ own('customer') }} as customer,
    {{ own('order_key', 'hash(ordered_at::date)') }} as order_key,
    {{ keys | join(', ') }},
    {% for _ in lines.carried.shown %}
    {{ own('carried_' ~ loop.index0) }} as carried_{{ loop.index0 }},
    {% endfor %}
    {% if grain.share %}
    is_foreign,
    {% endif %}
    min(ordered_at) as first_at,
    max(ordered_at{{ '::date' if not lines.carried.shown and not grain.by_line }}) as last_at,
    sum(amount)::{{ lines.integer }} as amount,
    {% if lines.has_refunds %}
    {{ 'sum(refunded)' if refunds else 0 }}::{{ lines.integer }} as refunded,
    {% endif %}
    {% if has_range %}
    min(amount) as least,
    max(amount) as most,
    {% endif %}
    {% if has_files %}
    max(line) as last_line,
    {% endif %}
    {% if has_files and grain.by_line %}
    min(identity) as identity,
    {% endif %}
    {% if has_files or grain.by_line %}
    min(line) as line,
    {% else %}
    {{ 0 if is_streamed else 'min(least(line, 4294967295)::uinteger)' }} as line,
    {% endif %}
    count(*) > 1 and bit_xor((amount & 2147483647)::integer) = 0 as is_paired,
    count(*)::uinteger as rows
from (
    select
        *,
        {% if grain.share %}
        hash(customer) % {{ grain.share[1] }} <> {{ grain.share[0] }} as is_foreign
        {% endif %}
    from lines
)
group by
    {% for _ in range(2 + keys | length + lines.carried.shown | length + (1 if grain.share else 0)) %}{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    , ordered_at::date
    {% if lines.has_refunds %}, amount < 0{% endif %}
    {% if refunds %}, refunded <> 0{% endif %}
    {% if grain.by_line %}, {{ own('line') }}{% endif %}
