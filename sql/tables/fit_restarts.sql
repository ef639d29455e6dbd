-- One row a restart of the fresh fit in a run.
create table fit_restarts (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    restart integer, -- From 1.
    wcss double -- Where it ended.
);
