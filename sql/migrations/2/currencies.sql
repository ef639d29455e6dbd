create table currencies (
    run_id integer not null,
    market varchar,
    currency varchar
);
