-- One row a reason for leaving rows out of a run.
create table excluded (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    reason varchar, -- Why.
    rows bigint, -- How many rows.
    amount double -- Their money.
);
