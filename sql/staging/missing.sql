-- Whether a cell of text stands for no value, and whether it stands for no value or for anybody.
create or replace macro is_missing(cell) as regexp_full_match(cell, {{ missing | literal }});
create or replace macro is_no_id(cell) as regexp_full_match(cell, {{ no_id | literal }});
