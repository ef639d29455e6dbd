-- One row a customer of today (the table `today`) whom a stored run had too.
select
    today.position,
    stored.segment_id,
    stored.market,
    stored.market is distinct from today.market as is_elsewhere
from today
join customer_segments as stored using (customer_id)
where stored.run_id = $run_id
