-- One row a run, or with --per one row a market of a run.
create table runs (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    as_of date, -- The day that the run describes. NULL for a source without dates.
    k integer, -- The number of segments, without segment 0. NULL if the market has a problem.
    verdict varchar, -- natural, constructed or unstable.
    reason varchar, -- Why this K, in a sentence.
    runner_up integer, -- The next best K.
    wcss double, -- Within-cluster sum of squares of the model in use, in scaled units.
    fresh_wcss double, -- The same for a fresh fit at this K.
    stop_reason varchar, -- The stopping rule that ended the fresh fit.
    iterations integer, -- Iterations of the fresh fit.
    customers bigint, -- All customers, segment 0 included.
    clustered bigint, -- Customers outside segment 0.
    outliers bigint, -- Customers with a value clipped by the scaling.
    problem varchar, -- Why this market could not be segmented, or NULL.
    is_current boolean, -- Whether this is the run that the current_ views show.
    previous_run_id integer, -- The run that this one follows and is compared with.
    lineage integer, -- Runs of one lineage share their segment ids. --force starts a new one.
    model_run_id integer, -- The first run that used this model.
    refit_reason varchar, -- Why the model followed or was redrawn, or NULL if it stayed.
    source varchar, -- What was read.
    source_kind varchar, -- orders or customers.
    source_columns json, -- The column used for each role.
    first_date date, -- The earliest date in the source.
    settings json, -- The options of the run.
    fingerprint varchar, -- A hash of the customers and settings, to recognise a repeated run.
    version varchar, -- The version of Segmentry.
    created_at timestamp, -- When the run was made, in UTC.
    given_options json, -- The options that were given or inherited, without the defaults.
    model_change varchar, -- fitted (the first), kept, followed (the same segments, moved a step) or redrawn.
    changed_options varchar -- The options that measure customers otherwise than in the run before, or NULL.
);
