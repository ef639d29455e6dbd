create table source_files (path varchar not null, relative_path varchar);

-- Format 1 named a run's sources only in words, as typed, and from a folder that it did not record.
create table source_names (source varchar not null, last_read timestamp);

insert into source_names select source, max(created_at) from runs group by source;
