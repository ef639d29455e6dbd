-- One row a value of a --describe-by column in a segment of a run.
create table breakdowns (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    attribute varchar, -- The column.
    position integer, -- The value's place in the report.
    value varchar, -- One of its commonest values, a range of numbers, (other) or (missing).
    segment_id integer, -- The segment.
    customers bigint -- Its members with this value.
);
