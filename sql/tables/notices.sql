-- One row a thing that a run wants its reader to know.
create table notices (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    kind varchar, -- alert (someone should act), proposal (a change to accept or leave), assumption (of k-means, which fails) or note.
    message varchar, -- What was found.
    advice varchar -- What to do about it, or NULL.
);
