-- One row a customer in a run.
create table customer_segments (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    customer_id varchar not null using compression fsst, -- As spelled in the source.
    segment_id integer not null, -- 0 for a customer who cannot be clustered.
    distance float, -- To the segment's centre, in scaled units.
    confidence float, -- From 0, midway between two centres, to 1, at a centre.
    is_outlier boolean, -- Whether the scaling clipped one of the customer's values.
    reason varchar, -- Why the customer is in segment 0.
    spending double -- Net of refunds.
);
