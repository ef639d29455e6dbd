-- One row a campaign. It outlives the run that it was drawn from.
create table campaigns (
    campaign varchar not null, -- Its name.
    first_day date not null, -- The day of sending.
    days integer not null, -- The length of the test, the day of sending included.
    audience varchar not null, -- The names of the segments that it was for.
    segments varchar, -- What --segment was, or NULL.
    condition varchar, -- What --where was, or NULL.
    holdout_share double not null, -- What --holdout was.
    contacted integer not null, -- The customers on the list.
    held_out integer not null, -- The customers in the hold-out.
    detectable_lift double, -- The least extra spending a customer that the test would find four times in five.
    expected_spending double, -- A customer's mean over those days, with no campaign.
    currency varchar, -- Of its customers' spending, if the source names one.
    as_of date -- Of the run that it was drawn from.
);
