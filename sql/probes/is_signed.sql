-- Whether the money has its own sign: some line with a quantity below zero comes to less than
-- zero, or most quantities are below zero, as in a record of stock.
{% from 'staging/cells' import is_negative, number %}
{% set columns = format.columns %}
select
    count(*) filter ({{ is_negative(columns.sign) }}) > count(*) / 2
    or count(*) filter (
        {{ is_negative(columns.sign) }} and {{ number(columns.money, format.notations) }} {{ '< 0' if columns.amount else '> 0' }}
    ) > 0
from raw where _aside is null
