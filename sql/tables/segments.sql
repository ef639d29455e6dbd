-- One row a segment in a run. Segment 0 holds the customers who cannot be clustered.
create table segments (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer not null, -- Lasts from run to run, and is never reused.
    name varchar, -- Distinct within a run and market.
    description varchar, -- The segment in a sentence.
    action varchar, -- What to do about it.
    rule varchar, -- A short approximation of the segment in real units.
    rule_accuracy double, -- The share of its members that the rules assign to it.
    customers bigint, -- Its members.
    customer_share double, -- Its share of all customers, from 0 to 1.
    revenue double, -- Its members' spending. NULL for a source without spending.
    revenue_share double, -- Its share of all spending.
    stability double, -- Mean Jaccard overlap with its match over bootstrap refits, when the model was fitted. Stable from 0.75.
    silhouette double, -- Its members' mean silhouette.
    is_renamed boolean, -- Whether its name was given with segmentry rename.
    colour integer -- Its place in the report's palette, which it keeps from run to run.
);
