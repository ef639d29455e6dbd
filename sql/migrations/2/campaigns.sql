-- Campaigns, their customers and their lifts.

create table campaigns (
    campaign varchar not null,
    first_day date not null,
    days integer not null,
    audience varchar not null,
    segments varchar,
    condition varchar,
    holdout_share double not null,
    contacted integer not null,
    held_out integer not null,
    detectable_lift double,
    expected_spending double,
    currency varchar,
    as_of date
);

create table campaign_members (
    campaign varchar not null,
    customer_id varchar not null,
    is_holdout boolean not null,
    market varchar,
    segment_id integer not null,
    segment_name varchar not null,
    expected_spending double not null,
    buy_probability double not null,
    spending double not null
);

create table campaign_lifts (
    run_id integer not null,
    market varchar,
    campaign varchar not null,
    segment_id integer,
    segment_name varchar,
    contacted integer not null,
    held_out integer not null,
    spending double,
    lift double,
    low double,
    high double,
    buyer_share double,
    buyer_lift double,
    buyer_low double,
    buyer_high double
);
