-- One row a move between segments since the run before. Staying put has a row too.
create table migrations (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    from_segment_id integer, -- NULL for new customers.
    to_segment_id integer, -- NULL for customers who left the source.
    customers bigint, -- How many.
    by_behaviour bigint, -- Those who moved, and whom the old model and options would have moved too.
    by_model bigint, -- Those who moved only because the model or the options changed.
    from_market varchar, -- The market that they were in, if it was another. Otherwise NULL.
    buyers bigint, -- Those who have made a purchase since the run before. NULL without dates.
    changed_feature varchar, -- Without dates, the feature that changed most among those who moved.
    rose bigint, -- Those for whom it rose.
    fell bigint -- Those for whom it fell.
);
