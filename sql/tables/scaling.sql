-- One row a feature in a run: scaled = (t(clip(value, low, high)) - center) * factor.
create table scaling (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    position integer, -- The feature's place among the macro's arguments, from 0.
    feature varchar, -- Its name.
    meaning varchar, -- spending, frequency, recency, order_value, tenure or NULL.
    log_offset double, -- t(x) is ln(x + log_offset), or x where this is NULL.
    low double, -- Lower values are clipped to this.
    high double, -- Higher values are clipped to this.
    center double, -- Subtracted after the log.
    factor double, -- The weight divided by the spread. 0 for an ignored feature.
    fill double, -- Stands in for a missing value with --missing median.
    unit_length boolean -- Whether each customer's scaled values are then divided by their length.
);
