-- One row: what this file is.
create table store (
    format_version integer not null, -- The layout of the file. Segmentry refuses one newer than it knows.
    last_segment_id integer not null -- The highest id given so far, so that pruning cannot free an id.
);
