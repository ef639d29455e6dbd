-- The orders of several lines, and those of them with one amount throughout.
select count(*), count(*) filter (has_one_amount) from order_days where rows > 1
