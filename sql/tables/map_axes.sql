-- One row an axis of a run's customer map: a feature, or above three a principal component.
create table map_axes (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    position integer, -- From 0.
    label varchar, -- What it shows.
    low double, -- Where its axis starts.
    high double, -- Where its axis ends.
    log_offset double, -- The axis follows ln(value + log_offset), or the value where this is NULL.
    is_whole boolean, -- Whether every value is a whole number.
    edges double[] -- The bounds of its bins. The first and last bin also hold the values beyond them.
);
