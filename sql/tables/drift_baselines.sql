-- One row a run: the customers that its model was fitted on, in brief, to measure drift against.
create table drift_baselines (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    customers bigint, -- How many were clustered.
    bin_edges double[][], -- For each feature, its distinct deciles.
    bin_shares double[][], -- For each feature, the share of customers up to each edge, and above the last.
    segment_shares double[], -- When the segments were drawn, by rising segment id.
    segment_means double[][], -- Members' mean in scaled units, by rising segment id.
    radius double, -- Root mean square distance to the nearest centre.
    outlier_share double -- The share of customers with a clipped value.
);
