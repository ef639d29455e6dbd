-- One row a model on which a stored run has second opinions.
select distinct runs.market, runs.model_run_id
from runs
semi join second_opinions as opinions
    on opinions.run_id = runs.run_id and opinions.market is not distinct from runs.market
