-- One row a method's own choice of K in a run.
create table k_picks (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    method varchar, -- elbow, silhouette, gap, largest_gap, davies_bouldin, calinski_harabasz or stability.
    k integer -- NULL where the method has no answer, such as a curve with no elbow.
);
