-- Leaves out the lines that a later export has too, since that one knows what became of them.
-- Lines are paired one to one, so duplicates within a file and orders cut in two both survive.
{% from 'staging/cells' import because %}
update lines set reason = {{ because(Reason.OVERLAP) }}
where rowid in (
    with files as (select file, max(last_at) as last_at from file_ends group by file),

    shared as (
        select
            *,
            line >> {{ bits }} as file,
            -- An order's total may have been edited between two exports.
            {{ 'sign(amount)' if is_order_total else 'amount' }} as money
        from wide_lines
        where ordered_at is not null and amount is not null
            and (reason is null or reason = {{ because(Reason.NO_CUSTOMER) }})
            and hash(key_of(customer), order_key) in (
                select hash(key_of(customer), order_key) from lines group by all having min(line) >> {{ bits }} <> max(line) >> {{ bits }}
            )
    ),

    numbered as (
        select *, row_number() over (partition by file, customer, order_key, ordered_at::date, money, item order by position) as copy
        from shared
    )

    select position from numbered left join files using (file)
    qualify row_number() over (
        partition by customer, order_key, ordered_at::date, money, item, copy order by files.last_at desc, file desc
    ) > 1
)
