-- The nearest run that has second opinions on this run's model: the run itself, if it has them.
select distinct opinions.run_id
from second_opinions as opinions
join runs on runs.run_id = opinions.run_id and runs.market is not distinct from opinions.market
where opinions.market is not distinct from $market
    and runs.model_run_id = (
        select model_run_id from runs where run_id = $run_id and market is not distinct from $market
    )
order by abs(opinions.run_id - $run_id)
limit 1;
