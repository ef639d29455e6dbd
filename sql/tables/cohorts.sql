-- One row a month's new customers at an age, in a run. It covers all history, whatever --window-days says.
create table cohorts (
    run_id integer not null, -- The run.
    market varchar, -- The value of the --per column, or NULL without it.
    cohort date, -- The first day of the month of their first purchase.
    age integer, -- Calendar months since then, from 0.
    customers bigint, -- The customers of the cohort.
    buyers bigint, -- Those who made a purchase in the month of this age.
    revenue double, -- Their spending in that month, net of its refunds.
    is_unfinished boolean, -- Whether that month had not ended by the as-of date.
    is_first boolean -- Whether the cohort is of the source's first month, and so also holds any customers from before it.
);
