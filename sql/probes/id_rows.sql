-- The rows of the customers whose id is near a number. With none, of those whose id could be a
-- placeholder such as 0 or 9999, or one that a spreadsheet has rounded to 1.2E+12.
select customer::varchar, count(*) from lines
{% if is_integer %}
where {{ 'customer // 100 = %d' | format(near | int // 100) if near else 'customer between -1 and 0 or customer % 10000 = 9999' }}
{% elif near %}
where customer < ':' and starts_with(customer, {{ near[:-2] | literal }}) and strlen(customer) <= {{ [near | length, 2] | max }}
{% else %}
where customer < ':' and (strlen(customer) < 3 or suffix(customer, '000') or suffix(customer, '9999') or contains(customer, 'E+'))
{% endif %}
group by customer
