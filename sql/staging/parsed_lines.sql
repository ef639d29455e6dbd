-- One row an order line, with its money in whole units and the reason, if any, to leave it out.
{% from 'staging/cells' import because, carried, customer_id, filtered, id, is_empty, is_negative, mostly, number, order_id, text, time %}
{% from 'staging/orders' import are_empty, continues %}
{% set columns, first_lines, discount = format.columns, format.first_lines, format.discount %}
{% set factors = [columns.amount] if columns.amount else [columns.quantity, columns.price] %}
{% macro units(value) %}({{ value }} * 1e{{ format.digits }})::{{ format.integer }}{% endmacro %}
create or replace view parsed_lines as
with filled as (
    {% if first_lines.blank %}
    select * exclude (_first, _continues) replace (
        {% for column in first_lines.filled %}
        if(_continues, first_value({{ column.ref }}) over (partition by _first order by _line), {{ column.ref }}) as {{ column.ref }},
        {% endfor %}
    )
    from (
        select
            *,
            {{ continues(first_lines.blank, first_lines.items) }} as _continues,
            max(if(_aside is null and not {{ are_empty(first_lines.blank) }}, _line, null)) over (order by _line) as _first
        from {{ source }}
    )
    {% elif first_lines.filled %}
    select * replace (
        {% for column in first_lines.filled %}
        case
            when {{ is_empty(column) }} and not {{ is_empty(columns.order) }}
            then max(if({{ is_empty(column) }}, null, {{ column.ref }})) over (partition by {{ columns.order.ref }})
            else {{ column.ref }}
        end as {{ column.ref }},
        {% endfor %}
    )
    from {{ source }}
    {% else %}
    from {{ source }}
    {% endif %}
),

parsed as (
    select
        *,
        {% if columns.guest_email %}
        coalesce(({{ customer_id(columns.customer, format.customer_form) }})::varchar, {{ id(columns.guest_email) }}::varchar)
        {% else %}
        {{ customer_id(columns.customer, format.customer_form) }}
        {% endif %}
        as customer,
        {{ order_id(format) }} as order_id,
        {{ time(columns.date, format.date_form) if columns.date else "timestamp '2000-01-01'" }} as written_at,
        {% for column in factors %}{{ number(column, format.notations) }}{{ ' * ' if not loop.last }}{% endfor %}
        {{- ' / %d' | format(columns.divisor) if columns.divisor > 1 }} as gross,
        {% if discount %}
        case when {{ is_empty(discount.column) }} then 0 else abs({{ number(discount.column, discount.notations) }}) end as written_discount,
        {% if discount.kind in ('percent', 'fraction') %}
        {% set whole = 100 if discount.kind == 'percent' else 1 %}
        case when written_discount <= {{ whole }} then gross * written_discount / {{ whole }} end
        {% elif discount.kind == 'unit-amount' %}
        sign(gross) * written_discount * abs({{ number(columns.quantity, format.notations) if columns.quantity else 1 }}) / {{ discount.divisor }}
        {% else %}
        sign(gross) * written_discount / {{ discount.divisor }}
        {% endif %}
        as taken_off,
        {% endif %}
        gross{{ ' - taken_off' if discount }} as value,
        {% if format.cancellation %}
        case when not {{ is_empty(format.cancellation.column) }} then try({{ time(format.cancellation.column, format.date_form) }}) end as cancelled_at,
        {% endif %}
        {% if columns.refunds_are_listed %}
        coalesce(abs(try_cast({{ columns.refunded.ref }} as double)), list_sum(try_cast(
            regexp_extract_all({{ columns.refunded.ref }}::varchar, '(?:^|[|;,{]) ?"?(?:refund_)?(?:amount|total)"?: ?"?-?([0-9.]+)', 1) as double[]
        ))) as refund,
        {% elif columns.refunded %}
        {% set refund = 'abs(%s) / %d' | format(number(columns.refunded, format.notations), columns.refund_divisor) %}
        {% if columns.dispute %}
        case
            when {{ columns.dispute.status.ref }}::varchar ilike 'lost' then least(
                value,
                {{ number(columns.dispute.amount, format.notations) if columns.dispute.amount else 'value' }} + coalesce({{ refund }}, 0)
            )
            else {{ refund }}
        end as refund,
        {% else %}
        {{ refund }} as refund,
        {% endif %}
        {% endif %}
        {% if format.has_status %}
        {% if columns.statuses | length == 1 and not columns.flags %}
        nullif({{ columns.statuses[0].ref }}::varchar, '')
        {% else %}
        nullif(concat_ws(
            {{ separator | literal }}
            {% for column in columns.statuses %}, coalesce({{ text(column) }}, ''){% endfor %}
            {% for flag in columns.flags %}
            , {% call(column) mostly(flag.column, format.usual) %}case
                when {{ is_empty(column) }} then ''
                when {{ 'not' if not flag.values }} regexp_full_match(lower({{ text(column) }}), {{ (flag.values or flag.unset) | literal }})
                then {{ flag.status | literal }}
                else ''
            end{% endcall %}

            {% endfor %}
        ), {{ (separator * (columns.statuses | length + columns.flags | length - 1)) | literal }})
        {% endif %}
        as status,
        {% endif %}
        {% if columns.currency %}
        {% call(column) mostly(columns.currency, format.usual) %}upper({{ id(column) }}::varchar){% endcall %} as symbol,
        {% elif format.symbol_column %}
        nullif(upper(regexp_extract({{ format.symbol_column.ref }}, {{ symbols | literal }})), '') as symbol,
        {% endif %}
    from {{ filtered('filled', format.condition) }}
),

checked as (
    select
        *,
        -- Year 25 is a misread 25/02/11, and the first instant of 1970 is a program's zero.
        case
            when written_at between timestamp '1901-01-01' and timestamp '9999-12-31 23:59:59'
                and written_at <> timestamp '1970-01-01'
            then written_at
        end as ordered_at,
        case
            when _aside is not null then null
            {% if format.returns != 'by amount' %}
            when {{ is_negative(columns.sign) }} and value between 1e-200 and {{ largest }}
            then {{ '-value' if format.returns == 'by quantity' else 'null' }}
            {% endif %}
            when abs(value) < {{ largest }} then value
            {% if factors[-1].kind == 'text' %}
            -- Excel's accounting format writes zero as a dash.
            when regexp_full_match({{ factors[-1].ref }}, '[\s $€£¥₹]*[-–][\s €]*') then 0
            {% endif %}
            {% if columns.refunded %}
            when refund > 0 and {{ is_empty(factors[-1]) }} then 0
            {% endif %}
        end as money
    from parsed
),

judged as (
    select
        *,
        case
            when _aside is not null then _aside
            when not _wanted then {{ because(Reason.FILTERED) }}
            when money is null or ordered_at is null then case
                {% set lacks_money %}({% for column in factors %}{{ is_empty(column) }}{{ ' or ' if not loop.last }}{% endfor %}){% endset %}
                {% if columns.order and first_lines.may_lack_amounts %}
                when order_id is not null and {{ lacks_money }}
                    {% for column in columns.statuses[:1] %} and {{ is_empty(column) }}{% endfor %}
                then {{ because(Reason.FURTHER_LINE) }}
                {% endif %}
                when money is null and not {{ lacks_money }} then {{ because(Reason.BAD_AMOUNT) }}
                {% if columns.date %}
                when ordered_at is null and not {{ is_empty(columns.date) }}
                    and not regexp_matches({{ columns.date.ref }}::varchar, '^(0000-00-00|1970-01-01|1900-01-0|1899-12-3|0$)')
                then {{ because(Reason.BAD_DATE) }}
                {% endif %}
                when _wanted is null then {{ because(Reason.FILTERED) }}
                when ordered_at is null then {{ because(Reason.NO_DATE) }}
                else {{ because(Reason.NO_AMOUNT) }}
            end
            when _wanted is null then {{ because(Reason.FILTERED) }}
            {% if columns.refunded and not columns.refunds_are_listed %}
            when not coalesce(refund < {{ largest }}, false) and not {{ is_empty(columns.refunded) }}
                and trim({{ columns.refunded.ref }}::varchar) <> '-'
            then {{ because(Reason.BAD_AMOUNT) }}
            {% endif %}
            when customer is null then {{ because(Reason.NO_CUSTOMER) }}
        end as reason
    from checked
)

select
    _line as line,
    customer,
    columns('^_c\d+$'),
    order_id,
    order_id is not null as has_order_id,
    case
        when order_id is not null then key_of(order_id)
        else hash({{ 'ordered_at' if columns.date else '_line' }}{{ ', ' ~ text(columns.time) if columns.time }})
    end as order_key,
    {% if format.condition and first_lines.may_lack_amounts %}
    -- The further lines of an order that was filtered out must not set the as-of date.
    if(reason = {{ because(Reason.FURTHER_LINE) }}, null, ordered_at) as ordered_at,
    {% else %}
    ordered_at,
    {% endif %}
    money,
    {{ units('money') }} as amount,
    reason,
    {% if discount %}
    {{ units('if(money is null, null, taken_off)') }} as discount,
    {% endif %}
    {% if format.cancellation %}
    cancelled_at,
    {% endif %}
    {% if columns.refunded %}
    {{ units('if(refund < %s, refund, 0)' | format(largest)) }} as refunded,
    {% elif format.has_status %}
    0::{{ format.integer }} as refunded,
    {% endif %}
    {% if format.has_status %}
    if(_aside is null and _wanted, status, null) as status,
    {% endif %}
    {% if format.has_currency %}
    case
        when _aside is not null then null
        when symbol in ('$', 'US$') then 'USD'
        when symbol in ('€', 'EURO', 'EUROS') then 'EUR'
        when symbol = '£' then 'GBP'
        else symbol
    end as currency,
    {% endif %}
    {% if format.carried.market %}
    {% set market = format.carried.market %}
    if(_aside is null, {{ 'symbol' if market == columns.currency else 'nfc_normalize(' ~ text(market) ~ ')' }}, null) as market,
    {% endif %}
    {% for column in format.carried.shown %}
    {{ carried(column) }} as carried_{{ loop.index0 }},
    {% endfor %}
from judged
