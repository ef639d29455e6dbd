-- The share of the sales that is subtracted again.
select coalesce(sum(refunded - least(amount, 0)) / nullif(sum(greatest(amount, 0)), 0), 0)
from lines where reason is null
