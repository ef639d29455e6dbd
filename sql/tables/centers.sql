-- One row a segment's centre in a run.
create table centers (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer, -- The segment.
    center double[] -- One scaled value a feature, in the order of scaling.position.
);
