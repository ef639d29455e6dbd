-- The orders of each day that are there several times.
select day, times, count(distinct order_day) from copies where times > 1 group by all
