-- One row a run of the current lineage, newest first.
select
    run_id,
    lineage,
    as_of,
    is_current,
    previous_run_id,
    fingerprint,
    settings,
    given_options,
    source_columns,
    sum(customers) as customers
from runs
where lineage = (select max(lineage) from runs)
group by all
order by run_id desc
