-- One row a feature, or another measure of the orders, over a run's clustered customers.
create table measures (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    position integer, -- From 0, with the features first.
    measure varchar, -- Its name.
    meaning varchar, -- spending, frequency, recency, order_value, tenure or NULL.
    is_feature boolean, -- Whether the customers were clustered on it.
    twins varchar[], -- The features that correlate closely with it, and itself.
    median double, -- The customers' median.
    low double, -- Where its axis starts.
    high double, -- Where its axis ends.
    log_offset double, -- The axis follows ln(value + log_offset), or the value where this is NULL.
    is_whole boolean, -- Whether every value is a whole number.
    edges double[] -- The bounds of its bins. The first and last bin also hold the values beyond them.
);
