-- current_customers for a run whose own is no longer kept: what customer_segments has.
create table current_customers as
select
    member.customer_id,
    member.market,
    member.segment_id,
    null::varchar as segment_name,
    member.spending,
    member.distance,
    member.confidence,
    member.is_outlier,
    member.reason
from customer_segments as member
where member.run_id = {{ run_id }};

-- So that the same source is not taken for a repeat, and running it brings the other columns back.
update runs set fingerprint = null where run_id = {{ run_id }};
