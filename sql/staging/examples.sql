-- The positions of the first few orders that are left out for each reason, in each market.
{% from 'staging/cells' import because %}
with left_out as materialized (
    select
        position, account, customer, ordered_at, amount,
        coalesce(outcome, {{ because(Reason.REFUNDED) }}) as why,
        if(amount is null or ordered_at is null, hash(position), order_key) as order_key,
        {{ 'status' if format.has_status else 'null' }} as status
    from accounted
    where outcome is not null {{ 'or refunded <> 0' if format.has_refunds }}
),

bounds as (select account, why, min(position, 5000)[-1] as bound from left_out group by account, why),

orders as (
    select
        min(position) as first_position,
        left_out.account,
        left_out.why,
        case
            when left_out.why in ({{ because(Reason.LATER) }}, {{ because(Reason.EARLIER) }}) then min(ordered_at)::date::varchar
            when left_out.why in ({{ because(Reason.CANCELLED) }}, {{ because(Reason.FAILED) }}, {{ because(Reason.UNPAID) }})
            then min(status)::varchar
            when left_out.why = {{ because(Reason.OUTLYING_AMOUNT) }} then format('{:,.2f}', max(amount) / 1e{{ format.digits }})
        end as detail
    from left_out join bounds on left_out.why = bounds.why and left_out.account is not distinct from bounds.account
    where position <= bound
    group by left_out.account, left_out.why, customer, order_key
)

select first_position, account, why::varchar, detail from orders
qualify row_number() over (partition by account, why order by first_position, detail) <= {{ count }}
