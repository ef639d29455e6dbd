-- One row a customer in the current run. `members` is its customer_segments beside the source's
-- columns, which are named by position.
create or replace table current_customers as
select
    members.customer_id,
    members.market::varchar as market,
    members.segment_id,
    members.segment_name::varchar as segment_name,
{% for name in source_columns %}
    members.column_{{ loop.index0 }} as {{ name | ident }},
{% endfor %}
{% for name in own_columns %}
    members.{{ name }},
{% endfor %}
from members;

create or replace table current_segments as
from segments where run_id = {{ run_id }} order by market, segment_id;
