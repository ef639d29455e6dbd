-- Loads a JSON file's objects, and gives the keys and types of them all as one object.
{% from 'sources/cells' import file %}
create table {{ table }} as
select json from read_json_objects({{ file(path) }}, format = 'auto', compression = 'uncompressed', hive_partitioning = false);

select json_group_structure(json) from {{ table }}
