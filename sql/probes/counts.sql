-- One row a reason: the fields of `parcels.Count`.
select
    reason::varchar,
    sum(rows),
    min(line),
    min(first_at)::date,
    max(if(last_at < $today + 1, last_at, null))::date,
    count(first_at) < count(*),
    {{ 'bool_or(line >> %d <> last_line >> %d)' | format(bits, bits) if has_files else 'false' }},
    bool_or(first_at < $today + 1 and last_at >= $today + 1),
    max(last_at) >= $today + 1,
    coalesce(sum(abs(amount)), 0)
from parcels
group by reason
