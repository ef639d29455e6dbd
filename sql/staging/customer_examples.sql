-- The first rows of a customer table that are left out for each reason, in each market.
select unnest(min(line, {{ count }})), account, reason::varchar
from {% include 'staging/accounted_customers' %}

where reason is not null
group by account, reason
