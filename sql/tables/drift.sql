-- One row a measure of change in a run, against the run that made the stored model. share_change
-- goes back to the run that drew the segments.
create table drift (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    measure varchar, -- population_stability, share_change, centre_movement, outlier_change or loss_of_fit.
    feature varchar, -- The feature, for population_stability.
    segment_id integer, -- The stored model's segment, for share_change and centre_movement.
    value double, -- The measure.
    threshold double, -- The size above which it counts as drift.
    drifted boolean -- Whether it does.
);
