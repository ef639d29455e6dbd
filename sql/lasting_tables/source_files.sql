-- One row a file that a run has read. No command writes over it, even once that run is deleted.
create table source_files (
    path varchar not null, -- Where it was, with links resolved.
    relative_path varchar -- The same from the output folder, in case the two are moved together.
);
