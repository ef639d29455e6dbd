-- One row a feature of a segment in a run, in real units. Segment 0 has none.
create table segment_profiles (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer, -- The segment.
    feature varchar, -- The feature.
    centroid double, -- The segment's centre, with the scaling undone.
    mean double, -- Its members' mean.
    minimum double, -- Their lowest value.
    p10 double, -- A tenth of them are below this.
    p25 double, -- A quarter of them are below this.
    median double, -- Half of them are below this.
    p75 double, -- Three quarters of them are below this.
    p90 double, -- Nine tenths of them are below this.
    maximum double -- Their highest value.
);
