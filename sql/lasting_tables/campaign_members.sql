-- One row a customer in a campaign, as they were when it was drawn.
create table campaign_members (
    campaign varchar not null, -- The campaign's name.
    customer_id varchar not null, -- As spelled in the source.
    is_holdout boolean not null, -- Whether the customer was left off the list.
    market varchar, -- The value of the --per column, or NULL without it.
    segment_id integer not null, -- The customer's segment.
    segment_name varchar not null, -- Its name.
    expected_spending double not null, -- Over the campaign's days, with no campaign.
    buy_probability double not null, -- Over the forecast's horizon. 0 without a forecast.
    spending double not null -- To date.
);
