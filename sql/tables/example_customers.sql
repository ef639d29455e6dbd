-- One row a customer whom a run's report shows as an example.
create table example_customers (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    kind varchar, -- typical (near the segment's medians) or outlier.
    rank integer, -- From 1, within the segment for typical customers.
    segment_id integer, -- Their segment.
    customer_id varchar, -- The customer.
    measures double[] -- Their values, in the order of measures.position.
);
