-- One row a customer in a run, with the segment that the run before had them in.
create view customer_history as
select
    member.customer_id, -- The customer.
    member.run_id, -- The run.
    member.market, -- The value of the --per column, or NULL without it.
    runs.as_of, -- The day that the run describes.
    member.segment_id, -- The customer's segment.
    segments.name as segment_name, -- Its name.
    earlier.segment_id as previous_segment_id, -- NULL if the run before did not have the customer.
    member.spending, -- Net of refunds.
    member.confidence -- From 0, midway between two centres, to 1, at a centre.
from customer_segments as member
join runs on runs.run_id = member.run_id and runs.market is not distinct from member.market
join segments
    on segments.run_id = member.run_id
    and segments.segment_id = member.segment_id
    and segments.market is not distinct from member.market
left join customer_segments as earlier
    on earlier.run_id = runs.previous_run_id and earlier.customer_id = member.customer_id;
