-- One row a value of a column of order lines, such as a category, that a segment has in a run.
create table segment_mix (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    column_name varchar, -- The column.
    position integer, -- The value's place from 0: by revenue, or rising if it is a number.
    value varchar, -- One of the 500 values with most revenue, a range of numbers, (other) or (missing).
    segment_id integer, -- The segment.
    revenue double, -- Its members' spending on the value, net of refunds.
    revenue_share double, -- That as a share of all their spending. NULL unless they spent more than 0.
    buyers bigint, -- Its members who have a line of the value with an amount above 0.
    buyer_share double, -- Those as a share of all its members.
    lift double, -- revenue_share divided by that of all customers: above 1, the segment buys more of it.
    lift_se double -- The standard error of the lift, which is large where a few customers make it.
);
