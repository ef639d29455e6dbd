-- One row a measure of a segment in a run, as a histogram.
create table distributions (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer, -- The segment.
    measure varchar, -- As in measures.
    median double, -- Its members' median.
    rank double, -- The share of clustered customers below that median, with ties counted as half.
    customers bigint[] -- Its members in each bin of measures.edges.
);
