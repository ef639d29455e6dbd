-- The lines that count in spending, with no more decimals than they need.
select * {{ 'replace (amount::decimal(38, 2) as amount)' if is_in_cents }}
from order_lines
{{ 'where date >= %s::date' | format(start | literal) if start }}
