-- One row a source of runs stored in format 1, which had no source_files. It is protected too.
create table source_names (
    source varchar not null, -- As in runs.
    last_read timestamp -- When the last of those runs was made, in UTC.
);
