-- One row a change to the segments that has been proposed since they were drawn, in a run.
create table proposals (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    kind varchar, -- redraw or rename.
    subject integer, -- The K that a redraw would have, or the segment to rename.
    message varchar, -- Why, and what would change.
    command varchar, -- What to type to accept it.
    first_run_id integer, -- The run that announced it. No later one does so again.
    is_open boolean -- Whether it still holds in this run.
);
