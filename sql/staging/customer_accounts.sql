-- One row a market and reason of a customer table: its rows, and their money in whole units.
select account, reason::varchar, count(*), sum(try_cast(if(abs(spending) < {{ largest }}, spending, null) * 1e{{ digits }} as hugeint))
from {% include 'staging/accounted_customers' %}

group by account, reason
