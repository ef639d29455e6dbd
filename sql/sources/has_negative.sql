-- Whether any line with a quantity below zero comes to less than zero.
{% from 'sources/cells' import is_negative, number %}
{% set columns = lines.columns %}
select exists (
    from raw where _aside is null and {{ is_negative(columns.sign) }}
        and {{ number(columns.money, lines.notations) }} {{ '< 0' if columns.amount else '> 0' }}
)
