-- One row a run, or a market of a run, oldest first.
select
    run_id,
    market,
    as_of,
    customers,
    k,
    verdict,
    case
        when problem is not null then 'none'
        when model_change = 'followed' then 'followed'
        when model_run_id = run_id then 'new'
        else 'from run ' || model_run_id
    end as model,
    is_current,
    source,
    date_trunc('second', created_at) as created_at
from runs
order by run_id, market
