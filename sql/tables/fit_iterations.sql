-- One row an iteration of k-means in a run, from one k-means++ start.
create table fit_iterations (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    iteration integer, -- 0 is the start.
    wcss double, -- After assigning customers to these centres.
    centers double[][] -- One scaled centre a cluster.
);
