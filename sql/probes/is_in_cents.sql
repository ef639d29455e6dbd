-- Whether two decimals are enough for every amount that counts.
{% from 'staging/orders' import net %}
select coalesce(bool_and(({{ net(format) }}) % {{ 10 ** (format.digits - 2) }} = 0), true) from lines where reason is null
