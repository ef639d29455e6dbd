-- The orders of several lines, and those of them that may have one amount throughout.
select count(*), count(*) filter (is_alike) from order_days where rows > 1
