-- Loads a JSON file's objects, and gives the keys and types of them all as one object, and
-- their number. A line that is not JSON is a null.
{% from 'staging/cells' import file %}
create table {{ table }} as
select json from read_json_objects(
    {{ file(path) }}, compression = 'uncompressed', hive_partitioning = false,
    {{ "format = 'newline_delimited', ignore_errors = true" if is_lines else "format = 'auto'" }}
);

select json_group_structure(json), count(*) from {{ table }}
