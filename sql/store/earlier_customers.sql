-- One row a customer in an earlier run, with the segment's name and today's --keep columns.
select
    members.customer_id,
    members.market,
    members.segment_id,
    segments.name as segment_name,
    {% for column in kept %}
    current_customers.{{ column | ident }},
    {% endfor %}
    members.* exclude (run_id, market, customer_id, segment_id)
from customer_segments as members
join segments on segments.run_id = members.run_id
    and segments.segment_id = members.segment_id
    and segments.market is not distinct from members.market
left join current_customers on current_customers.customer_id = members.customer_id
where members.run_id = {{ run_id }}
order by members.segment_id, members.customer_id;
