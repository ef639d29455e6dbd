-- One row a customer in a run's sample of at most 1,000, which the report draws.
create table sampled_customers (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    customer_id varchar, -- The customer.
    segment_id integer, -- Their segment.
    scaled float[], -- One scaled value a feature, in the order of scaling.position.
    point double[] -- Their place on each of map_axes.
);
