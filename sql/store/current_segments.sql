-- One row a segment in the current run.
create or replace table current_segments as
from segments
where run_id in (select run_id from runs where is_current)
order by market, segment_id
