-- One row a reason for which customers are in segment 0 of a run.
create table unclustered (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    reason varchar, -- As in customer_segments.
    customers bigint, -- How many.
    revenue double -- Their spending.
);
