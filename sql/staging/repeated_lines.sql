-- Leaves out the rows that repeat an earlier one's order, line number and amount.
{% from 'staging/cells' import because, is_empty %}
{% from 'staging/orders' import progress %}
update lines set reason = {{ because(Reason.REPEATED_LINE) }}
where rowid in (
    select position from wide_lines
    where reason is null and has_order_id and not {{ is_empty(number) }}
    qualify row_number() over (
        partition by hash(key_of(customer), order_key, ordered_at::date, {{ number.ref }}, amount, {{ progress(statuses) }}) order by position
    ) > 1
)
