-- One row a segment in a run or in one of the runs that it follows, the oldest first.
with recursive chain as (
    select $run_id::integer as run_id, 0 as age
    union all
    select distinct runs.previous_run_id, chain.age + 1
    from chain join runs using (run_id)
    where runs.previous_run_id is not null and chain.age + 1 < $runs
)
select runs.as_of, runs.model_change, segments.*
from chain
join runs using (run_id)
join segments on segments.run_id = runs.run_id and segments.market is not distinct from runs.market
where runs.market is not distinct from $market
order by chain.age desc, segments.segment_id;
