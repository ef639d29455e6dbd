-- For each currency: its lines, their money whatever its sign, and the largest with their positions.
select {{ 'currency' if format.has_currency else 'null' }}, count(*), sum(abs(amount)), max_by((amount, rowid), abs(amount), {{ count }})
from lines where reason is null
{{ 'group by currency' if format.has_currency }}
having count(*) > 0
