-- One row a segment of the current lineage, those seen last first.
select market, segment_id, any_value(colour) as colour
from segments
where segment_id > 0
    and run_id in (select run_id from runs where lineage = (select max(lineage) from runs))
group by market, segment_id
order by max(run_id) desc, segment_id
