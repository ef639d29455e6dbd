-- One row a segment or a tenth of customers at an earlier date: the forecast made from the orders up to that date, and what happened. Each customer is in one segment and one tenth.
create table backtests (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    cut date, -- The last day that the forecast saw. It covers the forecasts.horizon days after it.
    tenth integer, -- The tenth by expected spending, from 1 for the highest. NULL in a segment's row.
    segment_id integer, -- The segment in which this run's model puts them as they were at the cut. NULL in a tenth's row.
    customers bigint, -- Those who had bought by the cut. Only the sample's, if forecasts.is_sampled.
    expected_buyers double, -- How many of them were forecast to buy.
    actual_buyers bigint, -- How many did.
    last_period_buyers bigint, -- How many had in the same number of days up to the cut.
    expected_orders double, -- The orders that were forecast.
    actual_orders bigint, -- The orders that they placed.
    last_period_orders bigint, -- Their orders in the same number of days up to the cut.
    expected_spending double, -- The spending that was forecast.
    actual_spending double, -- What they spent, net of the period's refunds.
    last_period_spending double -- What they had spent in the same number of days up to the cut.
);
