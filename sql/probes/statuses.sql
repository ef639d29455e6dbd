-- The statuses in the source, the commonest first.
select status from parcels where status is not null group by status order by sum(rows) desc, status
