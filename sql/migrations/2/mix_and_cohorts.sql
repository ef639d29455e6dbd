-- What each segment buys, and retention by month of first purchase.
create table segment_mix (
    run_id integer not null,
    market varchar,
    column_name varchar,
    position integer,
    value varchar,
    segment_id integer,
    revenue double,
    revenue_share double,
    buyers bigint,
    buyer_share double,
    lift double,
    lift_se double
);

create table cohorts (
    run_id integer not null,
    market varchar,
    cohort date,
    age integer,
    customers bigint,
    buyers bigint,
    revenue double,
    is_unfinished boolean,
    is_first boolean
);
