-- Applies the statuses, and sees to it that no refund is subtracted twice.
{% from 'staging/cells' import because %}
{% from 'staging/matching' import pairs %}
{% macro has(treatment) -%}
{% set statuses = treatments.items() | selectattr(1, '==', treatment) | map('first') | map('literal') | list %}
{{ 'coalesce(status in (%s), false)' | format(statuses | join(', ')) if statuses else 'false' }}
{%- endmacro %}
{% set void = [Reason.CANCELLED, Reason.FAILED, Reason.UNPAID] | map('literal') | join(', ') %}

update parcels set amount = -amount where amount > 0 and {{ has(Treatment.REFUND) }};

{% if Treatment.REFUNDED in treatments.values() %}
-- A row marked as refunded on a later day than its order was paid is the refund, whatever its sign.
update parcels set amount = -amount
from (
    select customer, order_key, max(last_at)::date as paid_on, sum(amount) as paid from parcels
    where reason is null and {{ has(Treatment.COUNTED) }} group by all
) as sold
where parcels.customer = sold.customer and parcels.order_key = sold.order_key and reason is null
    and {{ has(Treatment.REFUNDED) }} and refunded = 0 and amount between 0 and paid and first_at::date > paid_on;
{% endif %}

{% for name in ('CANCELLED', 'FAILED', 'UNPAID', 'SETTLEMENT', 'NOT_A_SALE') if Treatment[name] in treatments.values() %}
update parcels set reason = {{ because(Reason[name]) }}
where {{ has(Treatment[name]) }}
    and (reason is null or reason in ({{ because(Reason.NO_DATE) }}, {{ because(Reason.NO_AMOUNT) }}));
{% endfor %}

create or replace table troubled as
select
    customer,
    order_key,
    coalesce(bool_or(amount > 0 and reason is null), false) as is_sold,
    min(reason) filter (amount > 0 and reason in ({{ void }})) as void_reason,
    coalesce(bool_or(amount < 0 and (reason is null or reason = {{ because(Reason.CANCELLED) }})), false) as has_refund_line,
    coalesce(bool_or(refunded <> 0 and reason is null), false) as has_refund_figure
from parcels
semi join (select customer, order_key from parcels where amount < 0 or {{ has(Treatment.REFUNDED) }})
    using (customer, order_key)
group by all;

update parcels set
    reason = case
        -- The refund line of an order that does not count.
        when amount < 0 and reason is null and not is_sold then void_reason
        -- A cancellation written as a negative line of an order that does.
        when amount < 0 and reason = {{ because(Reason.CANCELLED) }} and is_sold and void_reason is null then null
        else reason
    end,
    refunded = case
        when has_refund_line then 0
        when amount > 0 and not has_refund_figure and {{ has(Treatment.REFUNDED) }} then amount
        else refunded
    end
from troubled
where parcels.customer = troubled.customer and parcels.order_key = troubled.order_key;

-- A refund with an order id of its own, of an order that was cancelled or is marked as refunded.
update parcels set reason = {{ because(Reason.VOID_REFUND) }}
from (
    with orders as (
        select
            customer,
            {{ 'currency' if lines.has_currency else 0 }} as currency,
            order_key,
            min(first_at) as ordered_at,
            sum(amount - refunded) filter (reason is null) as total,
            if(min(amount) < 0, 0, sum(if(reason is null, refunded, amount))) as voided
        from parcels
        where customer in (select customer from troubled where has_refund_line and not is_sold)
            and customer in (select customer from parcels where reason = {{ because(Reason.CANCELLED) }} or refunded <> 0)
            and (reason is null or reason = {{ because(Reason.CANCELLED) }})
        group by all
    ),

    events as (
        select * exclude (total, voided), abs(total) as money, sign(total) as step, false as is_void
        from orders
        where total <> 0 and hash(customer, abs(total)) in (select hash(customer, voided) from orders where voided > 0)
        union all
        select * exclude (total, voided), voided, 1, true from orders where voided > 0
    ),

    {{ pairs('is_void') }}

    select customer, refund_key from pairs where is_void
) as void_refunds
where reason is null and parcels.customer = void_refunds.customer and order_key = refund_key;
