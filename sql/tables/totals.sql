-- One row a market's part of the source in a run. Rows of no market have a NULL market.
create table totals (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    rows bigint, -- Rows read: those behind the customers plus those in excluded.
    amount double -- Their money: the customers' spending plus the amounts in excluded.
);
