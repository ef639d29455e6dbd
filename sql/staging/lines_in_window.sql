-- The lines that count in spending, with no more digits than they need, and no unasked date.
select * replace (
    {{ 'amount::decimal(%d, 2)' | format(18 if is_narrow else 38) if is_in_cents else 'amount' }} as amount,
    {{ 'date' if has_date else 'null::timestamp' }} as date
)
from order_lines
{{ 'where order_lines.date >= %s::date' | format(start | literal) if start }}
