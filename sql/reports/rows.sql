-- One row a row of a small table, for one market of one run.
select * exclude (run_id, market)
from {{ table | ident }}
where run_id = $run_id and market is not distinct from $market
order by {{ 'rowid' if table == 'notices' else 'all' }};
