-- One row a run, the current one and then by date, or with $run_id one row a market of that run.
with parts as (
    select
        run_id,
        market,
        sum(revenue) as revenue,
        list(row(segment_id, name, colour, customers) order by segment_id = 0, segment_id) as segments
    from segments
    where $run_id::integer is null or run_id = $run_id
    group by all
),
alerts as (
    select run_id, market, count(*) as alerts from notices where kind = 'alert' group by all
)
select
    runs.run_id,
    case when $run_id is not null then runs.market end as listed_market,
    count(runs.market) as markets,
    any_value(as_of) as as_of,
    any_value(source) as source,
    bool_or(is_current) as is_current,
    sum(customers) as customers,
    -- Markets with different currencies have no total.
    if(count(distinct currency) > 1, null, sum(revenue)) as revenue,
    any_value(currency) as currency,
    coalesce(sum(alerts), 0) as alerts,
    bool_or(model_change = 'redrawn') as is_refit,
    -- These describe one market, and are only shown where the row is one.
    any_value(k) as k,
    any_value(verdict) as verdict,
    any_value(problem) as problem,
    any_value(segments) as segments
from runs
left join parts on parts.run_id = runs.run_id and parts.market is not distinct from runs.market
left join currencies
    on currencies.run_id = runs.run_id and currencies.market is not distinct from runs.market
left join alerts on alerts.run_id = runs.run_id and alerts.market is not distinct from runs.market
where $run_id is null or runs.run_id = $run_id
group by all
order by is_current desc, as_of desc, runs.run_id desc, customers desc, listed_market;
