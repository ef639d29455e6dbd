-- The runs beyond the latest $keep, except those that hold a model in use.
with latest as (select distinct run_id from runs order by run_id desc limit $keep),

model_runs as (
{% include "store/model_runs" %}

)

select run_id from runs
except select run_id from latest
except select run_id from model_runs
except select run_id from runs where is_current
