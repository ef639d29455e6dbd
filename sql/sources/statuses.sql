-- The statuses in the source.
select distinct status from parcels where status is not null
