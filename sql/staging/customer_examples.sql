-- The first rows of a customer table that are left out for each reason, in each market.
select unnest(min(line, {{ count }})), account, reason::varchar
from {% include 'staging/customer_share' %}

where reason is not null
group by account, reason
