create table daily_orders (
    run_id integer not null,
    market varchar,
    day date,
    orders bigint,
    paid_orders bigint,
    revenue double,
    typical_order double
);

create table proposals (
    run_id integer not null,
    market varchar,
    kind varchar,
    subject integer,
    message varchar,
    command varchar,
    first_run_id integer,
    is_open boolean
);

alter table runs add column model_change varchar;
alter table runs add column changed_options varchar;

update runs set model_change = case
    when refit_reason is not null then 'redrawn'
    when model_run_id = run_id then 'fitted'
    when model_run_id is not null then 'kept'
end;

alter table migrations add column from_market varchar;
alter table migrations add column buyers bigint;
alter table migrations add column changed_feature varchar;
alter table migrations add column rose bigint;
alter table migrations add column fell bigint;
