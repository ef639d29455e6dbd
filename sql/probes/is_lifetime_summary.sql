-- Whether a table keeps the convention of lifetime-value models: the last purchase lies within the
-- customer's age, and at 0 if there was no repeat purchase. Then whether there are such customers.
select
    coalesce(avg((last_purchase <= age + 1e-6 and (repeats > 0 or last_purchase = 0))::integer) > 0.98, false),
    bool_or(repeats = 0)
from (
    select {{ frequency }} as repeats, {{ recency }} as last_purchase, {{ tenure }} as age
    from raw where _aside is null
)
