-- The evidence that a text column gives of its decimal mark.
with spellings as (
    select trim({{ column.ref }}) as cell, count(*) as rows from {{ source }} where _aside is null group by {{ column.ref }}
),

judged as (
    select
        *,
        regexp_matches(cell, $point) as fits_point,
        regexp_matches(cell, $comma) as fits_comma,
        fits_point and fits_comma and regexp_matches(cell, $ambiguous) as is_doubtful
    from spellings
)

select
    sum(rows),
    coalesce(sum(rows) filter (fits_point and not fits_comma), 0),
    coalesce(sum(rows) filter (fits_comma and not fits_point), 0),
    min(cell) filter (fits_point and not fits_comma),
    min(cell) filter (fits_comma and not fits_point),
    min(cell) filter (is_doubtful),
    count(*) filter (is_doubtful),
    count(*) filter (fits_point and regexp_full_match(cell, '\D*\d{1,3}\D*')),
    -- Nobody writes pounds, yen or dollars to three decimals after a comma.
    bool_and(regexp_matches(cell, '[£$¥₹].*,')) filter (is_doubtful)
from judged
