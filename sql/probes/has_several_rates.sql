-- Whether two totals are equal in some rows, and in others differ as no tax would make them.
select coalesce(bool_or(rate = 1) and bool_or(rate not between 1 and 1.3), false)
from (select {{ paid }} / nullif({{ own }}, 0) as rate from raw where _aside is null)
where rate > 0
