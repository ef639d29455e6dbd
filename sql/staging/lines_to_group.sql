-- One row a line of `seen`, all in 64-bit integers. order_days.sql reads their groups back.
{% macro in_parts(name) %}
{% set money = 'if(reason is null, %s, 0)' | format(name) if uncounted else name %}
{% for part in range(parts) %}
    ({{ money }}{{ '::hugeint // %d %% 10000000000' | format(10 ** (10 * part)) if parts > 1 }})::bigint as {{ name }}_{{ part }},
{% endfor %}
{% endmacro %}
select
    position,
    -- Days are counted from 1900, so that no time is below zero.
    (epoch_us(ordered_at) + 2208988800000000) as instant,
    instant + instant // 86400000000 * ({{ 2 ** clock_bits }} - 86400000000) as time,
    {% if format.has_currency %}
    hash(order_key, currency) as key,
    order_key,
    coalesce(enum_code(currency::currency_name)::bigint + 1, 0) as currency,
    {% else %}
    order_key as key,
    {% endif %}
    {{ in_parts('amount') }}
    {{ in_parts('refunded') if format.has_refunds }}
    {% if has_sign %}
    coalesce(amount {{ '% 999999999989' if parts > 1 }}, 0)::bigint as sign,
    {% endif %}
    {% if uncounted %}
    if(reason is null, time, {{ 2 ** 62 }}) as counted_time,
    {% endif %}
    {% if format.carried.market %}
    coalesce(enum_code(market::market_name)::bigint + 1, 0) as market,
    {% endif %}
from seen
