-- One row a link between an old and a new segment when the segments are redrawn.
create table segment_changes (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    change varchar, -- continued, split, merged, appeared or ended.
    from_segment_id integer, -- NULL for a segment that appeared.
    to_segment_id integer, -- NULL for a segment that ended.
    customers bigint -- Those who went from the one to the other, as in migrations. With only one, all of its own.
);
