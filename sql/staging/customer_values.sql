-- One row a customer, by id: the roster's four columns, the numbers, then the carried columns.
select
    customer::varchar,
    account,
    spending,
    case
        when false then ''
        {% for meaning, why in (('frequency', 'no purchase'), ('spending', 'net spending not above zero')) %}
        {% if chosen.meanings.get(meaning) in chosen.features %}
        when number_{{ chosen.numbers.index(chosen.meanings[meaning]) }} <= 0 then {{ why | literal }}
        {% endif %}
        {% endfor %}
    end,
    columns('^(number|text)_')
from {% include 'staging/accounted_customers' %}

where reason is null
order by customer
