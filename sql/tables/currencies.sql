-- One row a run, or a market of it, whose source names the currency of its money.
create table currencies (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    currency varchar -- An ISO 4217 code, or a symbol as the source has it. A bare $ is taken for USD.
);
