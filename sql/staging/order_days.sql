-- One row an order on one day, in one currency, sorted by customer and day. An order that does not
-- count has a total of zero. The last three columns are signs of repeated rows.
{% macro whole(name, function) -%}
({% for part in range(parts) %}{{ name }}_{{ part }}_{{ function }}{{ '::hugeint * %d' | format(10 ** (10 * part)) if parts > 1 }}{{ ' + ' if not loop.last }}{% endfor %})
{%- endmacro %}
{% set refunded = whole('refunded', 'sum') if format.has_refunds else 0 %}
{% set began = 'if(counted_time_min < %d, counted_time_min, time)' | format(2 ** 62) if uncounted else 'time' %}
{% set sign = 'sign' if has_sign else 'amount_0' %}
{{ 'create table order_days as' if is_first else 'insert into order_days' }}
select
    customer_number::integer as customer_number,
    {{ 'order_key_min' if format.has_currency else 'key' }} as order_key,
    {{ 'enum_range(null::currency_name)[currency_min]' if format.has_currency else '0::tinyint' }} as currency,
    make_timestamp({{ began }} - ({{ began }} >> {{ clock_bits }}) * ({{ 2 ** clock_bits }} - 86400000000) - 2208988800000000) as ordered_at,
    {{ whole('amount', 'sum') }} - {{ refunded }} as total,
    {{ refunded }} - {{ whole('amount', 'negative') }} as returned,
    {% if format.carried.market %}
    enum_range(null::market_name)[market_max] as market,
    {% endif %}
    rows::uinteger as rows,
    time_max > time as has_times,
    -- Equal amounts cancel in an xor, so this holds if all are in pairs or all are the same.
    rows > 1 and ({{ sign }}_xor = 0 or {{ sign }}_xor = {{ sign }}_sum // rows) as is_alike,
from groups
