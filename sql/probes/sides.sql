-- How many rows have a debit, and how many a credit.
select
    count(*) filter (regexp_matches({{ debit.ref }}::varchar, '[1-9]')),
    count(*) filter (regexp_matches({{ credit.ref }}::varchar, '[1-9]'))
from raw where _aside is null
