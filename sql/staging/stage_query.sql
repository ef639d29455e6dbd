-- Runs the user's query among the tables of their DuckDB file.
use {{ catalog }};
create table memory.main.{{ table }} as
{{ query }}
;
use memory;
