-- The first lines of the first few orders that are left out for each reason, in each market.
{% from 'sources/cells' import because %}
{% set has_refunds = lines.has_status or lines.columns.refunded %}
with left_out as (
    select *, coalesce(outcome, {{ because(Reason.REFUNDED) }}) as why from accounted
    where outcome is not null {{ 'or refunded <> 0' if has_refunds }}
),

bounds as (
    select account, why, min(line, 500)[-1] as bound from left_out
    {% if is_streamed %}
    where line % {{ 2 ** bits }} < {{ 2 ** bits - 1 }}
    {% endif %}
    group by account, why
),

orders as (
    select
        min(line) as first_line,
        left_out.account,
        left_out.why,
        case
            when left_out.why in ({{ because(Reason.LATER) }}, {{ because(Reason.EARLIER) }}) then min(first_at)::date::varchar
            {% if lines.has_status %}
            when left_out.why in ({{ because(Reason.CANCELLED) }}, {{ because(Reason.FAILED) }}, {{ because(Reason.UNPAID) }})
            then min(status)
            {% endif %}
        end as detail
    from left_out join bounds on left_out.why = bounds.why and left_out.account is not distinct from bounds.account
    where line <= bound
    group by left_out.account, left_out.why, customer, order_key
)

select first_line, account, why::varchar, detail from orders
qualify row_number() over (partition by account, why order by first_line, detail) <= {{ count }}
