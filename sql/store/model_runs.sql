-- One row a market of the current lineage: the run that holds its model. That is the current run,
-- unless the market could not be segmented there.
select market, arg_max(run_id, (is_current, as_of, run_id)) as run_id
from runs
where k is not null and lineage = (select max(lineage) from runs)
group by market
order by market
