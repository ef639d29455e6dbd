-- Applies the statuses, and sees to it that no refund is subtracted twice.
{% from 'staging/cells' import because %}
{% from 'staging/matching' import pairs %}
{% from 'staging/orders' import status_in, treated %}
{% set void = [Reason.CANCELLED, Reason.FAILED, Reason.UNPAID] | map('literal') | join(', ') %}
{# Unlike a join, this keeps the lines in their order, in which they are updated far faster. #}
{% macro order_where(condition) -%}
hash(key_of(customer), order_key) in (select hash(key_of(customer), order_key) from troubled where {{ condition }})
{%- endmacro %}

{% if statuses.having('REFUND') %}
update lines set amount = -amount where amount > 0 and {{ treated(statuses, 'REFUND') }};
{% endif %}

{% if statuses.having('REFUNDED') and not has_plans %}
-- A row marked as refunded on a later day than its order was paid is the refund, whatever its sign.
-- Under a plan's id, it is one more payment, which was given back.
update lines set amount = -amount
from (
    select customer, order_key, max(ordered_at)::date as paid_on, sum(amount) as paid from lines
    where reason is null and {{ treated(statuses, 'COUNTED') }}
        and order_key in (select order_key from lines where {{ treated(statuses, 'REFUNDED') }})
    group by all
) as sold
where lines.customer = sold.customer and lines.order_key = sold.order_key and reason is null
    and {{ treated(statuses, 'REFUNDED') }} and refunded = 0 and amount between 0 and paid and ordered_at::date > paid_on;
{% endif %}

{% set left_out = 'CANCELLED FAILED UNPAID SETTLEMENT NOT_A_SALE' %}
update lines set reason = case
    {% for name in left_out.split() %}
    when {{ treated(statuses, name) }} then {{ because(Reason[name]) }}
    {% endfor %}
end
where {{ treated(statuses, left_out) }}
    and (reason is null or reason in ({{ because(Reason.NO_DATE) }}, {{ because(Reason.NO_AMOUNT) }}))
    and not coalesce(amount < 0 and {{ status_in(statuses.reversing) }}, false);

-- One row an order with a line below zero, or one that is marked as refunded.
create or replace table troubled as
select
    customer,
    order_key,
    coalesce(bool_or(amount > 0 and reason is null), false) as is_sold,
    min(reason) filter (amount > 0 and reason in ({{ void }})) as void_reason,
    coalesce(bool_or(amount < 0 and (reason is null or reason = {{ because(Reason.CANCELLED) }})), false) as has_refund_line,
    coalesce(bool_or(refunded <> 0 and reason is null), false) as has_refund_figure
from lines
semi join (select customer, order_key from lines where amount < 0 or {{ treated(statuses, 'REFUNDED') }})
    using (customer, order_key)
group by all;

-- The refund line of an order that does not count is left out with it.
update lines set reason = void_reason
from (from troubled where has_refund_line and not is_sold and void_reason is not null) as void
where amount < 0 and reason is null and lines.customer = void.customer and lines.order_key = void.order_key;

-- A cancellation that is written as a negative line of an order that counts is subtracted.
update lines set reason = null
where amount < 0 and reason = {{ because(Reason.CANCELLED) }} and {{ order_where('is_sold and void_reason is null') }};

-- A refund line says it all. Without one, and without a refunded amount, the whole is refunded.
update lines set refunded = case
    when {{ order_where('has_refund_line') }} then 0
    when amount > 0 and {{ treated(statuses, 'REFUNDED') }} and {{ order_where('not has_refund_figure') }} then amount
    else refunded
end
where refunded <> 0 or {{ treated(statuses, 'REFUNDED') }};

-- A refund with an order id of its own, of an order that was cancelled or is marked as refunded.
update lines set reason = {{ because(Reason.VOID_REFUND) }}
from (
    with orders as (
        select
            customer,
            {{ 'currency' if format.has_currency else 0 }} as currency,
            order_key,
            min(ordered_at) as ordered_at,
            sum(amount - refunded) filter (reason is null) as total,
            if(min(amount) < 0, 0, sum(if(reason is null, refunded, amount))) as voided
        from lines
        where customer in (select customer from troubled where has_refund_line and not is_sold)
            and customer in (select customer from lines where reason = {{ because(Reason.CANCELLED) }} or refunded <> 0)
            and (reason is null or reason = {{ because(Reason.CANCELLED) }})
        group by all
    ),

    events as (
        select * exclude (total, voided), abs(total) as money, sign(total) as step, false as is_void
        from orders
        where total <> 0 and hash(key_of(customer), abs(total)) in (select hash(key_of(customer), voided) from orders where voided > 0)
        union all
        select * exclude (total, voided), voided, 1, true from orders where voided > 0
    ),

    {{ pairs('is_void') }}

    select customer, refund_key from pairs where is_void
) as void_refunds
where reason is null and lines.customer = void_refunds.customer and order_key = refund_key;
