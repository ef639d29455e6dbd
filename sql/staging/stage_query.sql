-- Runs the user's query among the tables of their DuckDB file, or among their files.
use {{ catalog }};
create table memory.main.{{ table }} as
{{ query }}
;
use memory.main;
