-- One row a finished campaign in a run, and one a segment of it. Lifts are the contacted customers'
-- figures less the hold-out's. They are NULL where there are too few customers or buyers to tell.
create table campaign_lifts (
    run_id integer not null, -- The run.
    market varchar, -- The segment's value of the --per column. NULL without it, and for a whole campaign.
    campaign varchar not null, -- The campaign's name.
    segment_id integer, -- NULL for the whole campaign.
    segment_name varchar, -- As it was when the campaign was drawn.
    contacted integer not null, -- The customers on the list.
    held_out integer not null, -- The customers in the hold-out.
    spending double, -- A contacted customer's mean over the campaign's days, net of refunds.
    lift double, -- Extra spending for each customer contacted.
    low double, -- The lower end of its 95% interval.
    high double, -- The upper end.
    buyer_share double, -- The share of the contacted who bought.
    buyer_lift double, -- The extra share who bought.
    buyer_low double, -- The lower end of its 95% interval.
    buyer_high double -- The upper end.
);
