-- One row a sampled customer under another method in a run.
create table second_opinion_labels (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    method varchar, -- The method.
    customer_id varchar, -- The customer.
    label integer -- The method's own group. -1 is noise.
);
