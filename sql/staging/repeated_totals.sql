-- Counts once what is written on each of an order's lines but belongs to the order.
{% from 'staging/cells' import because %}
{% if repeats_totals %}
-- Rows of different times with a status are an order's history, whose last word holds.
update parcels set reason = {{ because(Reason.REPEATED_TOTAL) }}
where line in (
    select line from parcels where reason is null
    qualify row_number() over (
        partition by customer, order_key, amount
        order by first_at{{ ' desc' if lines.has_status }}, {% if lines.columns.refunded %}refunded desc, {% endif %}{% if lines.has_status %}status nulls last, {% endif %}line
    ) > 1
);
{% else %}
-- The same refund on every line is the order's, if it is more than one of those lines cost.
update parcels set refunded = 0
where line in (
    select line from parcels where reason is null and customer is not null
    window lines as (partition by customer, order_key)
    qualify min(refunded) over lines = max(refunded) over lines
        and refunded > {{ 0 if 'order' in lines.columns.refunded.name | lower else 'min(amount) over lines' }}
        and line > min(line) over lines
);
{% endif %}
