-- The orders of each day that are there several times.
select day, times, count(*) from copied_orders where times > 1 group by all
