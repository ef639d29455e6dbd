-- The latest day in some columns of times that is not in the future.
select max(day) from (select unnest([{{ times | join(', ') }}])::date as day from raw where _aside is null)
where day <= $today
