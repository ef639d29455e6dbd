-- Whether two columns hold the same values, or with `by_grouping` put the same rows together.
{% from 'staging/cells' import text %}
with pairs as (select {{ text(one) }} as one, {{ text(other) }} as other from raw where _aside is null)
{% if by_grouping %}
select count(distinct one) = count(*) and count(distinct other) = count(*)
from (select distinct * from pairs where coalesce(one, other) is not null)
{% else %}
select bool_and(one is not distinct from other) from pairs
{% endif %}
