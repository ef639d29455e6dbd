-- One row an order status met in a run.
create table statuses (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    status varchar, -- As spelled in the source.
    treatment varchar, -- What was done with its rows.
    rows bigint -- How many rows.
);
