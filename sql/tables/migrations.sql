-- One row a move between segments since the run before. Staying put has a row too.
create table migrations (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    from_segment_id integer, -- NULL for new customers.
    to_segment_id integer, -- NULL for customers who left the source.
    customers bigint, -- How many.
    by_behaviour bigint, -- Those who moved, and whom the old model would have moved too.
    by_model bigint -- Those who moved only because the model was replaced.
);
