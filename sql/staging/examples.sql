-- The first lines of the first few orders that are left out for each reason, in each market.
{% from 'staging/cells' import because %}
with numbered as (
    {% if is_streamed %}
    select left_out.* replace (first_left_out.line as line) from left_out join first_left_out using (key)
    {% else %}
    from left_out
    {% endif %}
),

bounds as (select account, why, min(line, 500)[-1] as bound from numbered group by account, why),

orders as (
    select
        min(line) as first_line,
        numbered.account,
        numbered.why,
        case
            when numbered.why in ({{ because(Reason.LATER) }}, {{ because(Reason.EARLIER) }}) then min(first_at)::date::varchar
            {% if lines.has_status %}
            when numbered.why in ({{ because(Reason.CANCELLED) }}, {{ because(Reason.FAILED) }}, {{ because(Reason.UNPAID) }})
            then min(status)
            {% endif %}
        end as detail
    from numbered join bounds on numbered.why = bounds.why and numbered.account is not distinct from bounds.account
    where line <= bound
    group by numbered.account, numbered.why, customer, order_key
)

select first_line, account, why::varchar, detail from orders
qualify row_number() over (partition by account, why order by first_line, detail) <= {{ count }}
