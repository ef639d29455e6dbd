-- One row a K tried in a run.
create table k_selection (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    k integer, -- The number of segments.
    wcss double, -- Within-cluster sum of squares, in scaled units.
    elbow double, -- How sharply the WCSS curve bends here.
    silhouette double, -- Mean silhouette, from -1 to 1. Higher is better.
    silhouette_se double, -- Its standard error. 0 where it is exact.
    gap double, -- The gap statistic.
    gap_se double, -- Its standard error.
    davies_bouldin double, -- Lower is better.
    calinski_harabasz double, -- Higher is better.
    stability double, -- The least stable segment's bootstrap Jaccard overlap.
    smallest_share double, -- The smallest segment's share of the clustered customers.
    stability_se double, -- The standard error of stability.
    passed varchar, -- The tests that this K passed, with commas: size, groups, range, elbow, gap, detail, silhouette, survival, stability.
    ruled_out_by varchar -- The test that ruled it out, or 'finer' if a higher K passed too. NULL for the K that the rule chose.
);
