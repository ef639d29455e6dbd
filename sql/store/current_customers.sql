-- One row a customer in the current run. `members` is its customer_segments beside the source's
-- columns, which are named by position.
-- Trying these on each column takes a quarter of the time, for little in a table with no history.
set disabled_compression_methods = 'alprd,dictionary';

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

reset disabled_compression_methods;
