-- One row an example of a row left out of a run.
create table excluded_examples (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    reason varchar, -- As in excluded.
    file varchar, -- The file or table.
    line bigint, -- Its line in a text file or sheet, otherwise its row.
    detail varchar -- The value at fault. Never a customer's id.
);
