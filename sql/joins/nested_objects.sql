-- One row an object in the lists of a column, with the row that it came from. Gives the keys and
-- types of them all as one object.
create table {{ table }} as
select parent, json from (
    select _line as parent, unnest(try_cast(try_cast({{ column.ref }} as json) as json[])) as json
    from raw where _aside is null
)
where json_type(json) = 'OBJECT';

select json_group_structure(json) from {{ table }}
