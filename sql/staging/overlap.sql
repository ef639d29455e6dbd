-- Leaves out the lines that a later export has too, since that one knows what became of them.
-- Lines are paired one to one, so duplicates within a file and orders cut in two both survive.
{% from 'staging/cells' import because %}
update parcels set reason = {{ because(Reason.OVERLAP) }}
where line in (
    with own as (
        select *, line >> {{ bits }} as file from parcels
        where first_at is not null and amount is not null
            and (reason is null or reason = {{ because(Reason.NO_CUSTOMER) }})
            {{ 'and not is_foreign' if grain.share }}
    ),

    files as (
        select line >> {{ bits }} as file, max(last_at) as last_at from parcels
        where last_at < current_date + 1 group by all
    ),

    shared as (
        select
            *,
            -- An order's total may have been edited between two exports.
            {{ 'sign(amount)' if is_order_total else 'amount' }} as money
        from own
        where hash(customer, order_key) in (
            select hash(customer, order_key) from own group by all having min(file) <> max(file)
        )
    ),

    numbered as (
        select *, row_number() over (partition by file, customer, order_key, first_at::date, money, identity order by line) as copy
        from shared
    )

    select line from numbered left join files using (file)
    qualify row_number() over (
        partition by customer, order_key, first_at::date, money, identity, copy order by files.last_at desc, file desc
    ) > 1
)
{{ 'and not is_foreign' if grain.share }}
