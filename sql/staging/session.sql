-- Settings that make a result independent of the machine.
set timezone = 'UTC';
set enable_progress_bar = false;
-- A checkpoint would compress the tables, which takes longer than all that is done with them.
set checkpoint_threshold = '1000TB';
set memory_limit = {{ memory_limit | literal }};
-- DuckDB's hash is often the same for long texts that differ only in every eighth byte, as
-- STORE001-0000123 and STORE002-0000127 do. With the bytes shifted it tells those apart.
create macro key_of(id) as
    if(typeof(id) = 'VARCHAR' and strlen(id::varchar) > 12, hash(id, '....' || id), hash(id));
create type reason as enum ({{ Reason | map('literal') | join(', ') }});
