-- The numbers of rows with a customer, of customers, and of distinct rows.
{% from 'staging/cells' import id %}
select count(*), count(distinct customer), count(distinct cells)
from (select {{ id(customer) }} as customer, hash(unpack(key_of(columns('^_c')))) as cells from {{ source }} where _aside is null)
where customer is not null
