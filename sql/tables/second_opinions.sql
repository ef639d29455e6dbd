-- One row another method's clustering of a sample in a run. It never becomes the model.
create table second_opinions (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    method varchar, -- The method.
    clusters integer, -- The number of groups that it found.
    agreement double, -- Adjusted Rand index with the segments: 1 is the same, 0 is chance.
    customers integer -- The size of the sample.
);
