-- One row a function, with its kind. One that has effects, or varies between calls, is volatile.
select
    function_name,
    if(bool_or(has_side_effects or stability = 'VOLATILE'), 'volatile', min(function_type)) as kind
from duckdb_functions()
group by function_name;
