-- One row a line in the window, with its value of one column and its money in whole units.
select
    "#position" as position,
    key_of({{ column | ident }}) as key,
    {{ column | ident }} as value,
    ("#units"{{ ' // %d' | format(divisor) if divisor > 1 }})::bigint as units
from placed_lines
where date >= {{ window_start | literal }}::date
