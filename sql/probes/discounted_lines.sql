-- The first lines with a discount: the fields of `discounts._DiscountedLine`, without their signs.
{% from 'staging/cells' import number %}
from (
    select
        abs({{ number(discount, notations) }}) as discount,
        abs({{ number(quantity, notations) if quantity else '1::double' }}) as quantity,
        abs({{ number(price, notations) }}) as price,
        {{ 'abs(%s)' | format(number(amount, notations)) if amount else 'quantity * price' }} as amount,
        [{% for column in others %}{{ number(column, notations) }}, {% endfor %}]::double[]
    from raw
    where _aside is null and regexp_matches({{ discount.ref }}::varchar, '[1-9]')
)
where discount > 0 and quantity * price * amount > 0 and isfinite(discount * quantity * price * amount)
limit 2000
