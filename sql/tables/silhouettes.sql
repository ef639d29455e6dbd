-- One row a segment's silhouette plot in a run.
create table silhouettes (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer, -- The segment.
    quantiles double[] -- Its members' silhouettes at evenly spaced ranks, highest first.
);
